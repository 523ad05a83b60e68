package dev.quartet.internal.definition;

import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;

import dev.quartet.Misfire;
import dev.quartet.Overlap;
import dev.quartet.QuartzJob;
import dev.quartet.internal.schedule.Cron;
import dev.quartet.internal.schedule.Durations;
import org.jspecify.annotations.Nullable;

import org.springframework.util.Assert;
import org.springframework.util.StringUtils;

/**
 * One layer of a job's settings: configuration, annotation or defaults. Null leaves a
 * setting to the layer below.
 */
public record JobOptions(@Nullable Boolean enabled, @Nullable String description, @Nullable String cron,
		@Nullable String every, @Nullable String zone, @Nullable Integer priority, @Nullable Misfire misfire,
		@Nullable Overlap overlap, @Nullable Integer retries, @Nullable String backoff, @Nullable String maxBackoff,
		@Nullable String timeout) {

	static final JobOptions NONE = new JobOptions(null, null, null, null, null, null, null, null, null, null, null,
			null);

	private static final String ANY_WAIT = "1s";

	static JobOptions of(QuartzJob job, UnaryOperator<String> placeholders) {
		Function<String, @Nullable String> text = (value) -> {
			String resolved = placeholders.apply(value).strip();
			return resolved.isEmpty() ? null : resolved;
		};
		return new JobOptions(null, text.apply(job.description()), text.apply(job.cron()), text.apply(job.every()),
				text.apply(job.zone()), job.priority(), job.misfire(), job.overlap(),
				(job.retries() != -1) ? job.retries() : null, text.apply(job.backoff()), null,
				text.apply(job.timeout()));
	}

	/** Fills the gaps from the layer below. Cron and interval count as one setting. */
	JobOptions over(JobOptions below) {
		JobOptions schedule = hasSchedule() ? this : below;
		return new JobOptions(first(enabled, below.enabled), first(description, below.description), schedule.cron,
				schedule.every, first(zone, below.zone), first(priority, below.priority),
				first((misfire != Misfire.DEFAULT) ? misfire : null, below.misfire),
				first((overlap != Overlap.DEFAULT) ? overlap : null, below.overlap), first(retries, below.retries),
				first(backoff, below.backoff), first(maxBackoff, below.maxBackoff), first(timeout, below.timeout));
	}

	/**
	 * Reports each value that can't work, by its setting's name. Returns the options with
	 * harmless values in their place, so that the remaining checks can go on.
	 */
	JobOptions checked(BiConsumer<String, IllegalArgumentException> report) {
		Checker check = new Checker(report);
		String usableZone = check.accepts("zone", zone, (text) -> Cron.parse("@daily", text)) ? zone : null;
		String cronZone = Objects.requireNonNullElse(usableZone, "");
		return new JobOptions(enabled, description,
				check.accepts("cron", JobSchedule.active(cron), (text) -> Cron.parse(text, cronZone)) ? cron
						: QuartzJob.DISABLED,
				check.accepts("every", JobSchedule.active(every), Durations::parse) ? every : QuartzJob.DISABLED,
				usableZone, priority, misfire, overlap,
				check.accepts("retries", retries, JobOptions::requireNotNegative) ? retries : Integer.valueOf(0),
				check.accepts("backoff", backoff, Durations::parse) ? backoff : ANY_WAIT,
				check.accepts("max-backoff", maxBackoff, Durations::parse) ? maxBackoff : ANY_WAIT,
				check.accepts("timeout", JobSchedule.active(timeout), Durations::parse) ? timeout : null);
	}

	boolean hasSchedule() {
		return StringUtils.hasText(cron) || StringUtils.hasText(every);
	}

	private static <T> @Nullable T first(@Nullable T preferred, @Nullable T fallback) {
		return (preferred == null || (preferred instanceof String text && text.isBlank())) ? fallback : preferred;
	}

	private static void requireNotNegative(int retries) {
		Assert.isTrue(retries >= 0, "'retries' must not be negative");
	}

	private record Checker(BiConsumer<String, IllegalArgumentException> report) {

		<T> boolean accepts(String setting, @Nullable T value, Consumer<T> parser) {
			try {
				if (value != null) {
					parser.accept(value);
				}
				return true;
			}
			catch (IllegalArgumentException ex) {
				report.accept(setting, ex);
				return false;
			}
		}

	}

}
