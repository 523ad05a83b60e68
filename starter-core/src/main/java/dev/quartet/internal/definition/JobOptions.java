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

	static final JobOptions NONE = defaults(null, null, null, null, null, null);

	private static final String ANY_WAIT = "1s";

	public JobOptions {
		misfire = (misfire != Misfire.DEFAULT) ? misfire : null;
		overlap = (overlap != Overlap.DEFAULT) ? overlap : null;
	}

	/** Returns a layer of the settings that all jobs can have in common. */
	public static JobOptions defaults(@Nullable String zone, @Nullable Misfire misfire, @Nullable Integer retries,
			@Nullable String backoff, @Nullable String maxBackoff, @Nullable String timeout) {
		return new JobOptions(null, null, null, null, zone, null, misfire, null, retries, backoff, maxBackoff, timeout);
	}

	static JobOptions of(QuartzJob job, UnaryOperator<String> placeholders) {
		Function<String, @Nullable String> text = (value) -> {
			String resolved = placeholders.apply(value).strip();
			return resolved.isEmpty() ? null : resolved;
		};
		Integer retries = (job.retries() != -1) ? job.retries() : null;
		return new JobOptions(null, text.apply(job.description()), text.apply(job.cron()), text.apply(job.every()),
				text.apply(job.zone()), job.priority(), job.misfire(), job.overlap(), retries,
				text.apply(job.backoff()), null, text.apply(job.timeout()));
	}

	/** Fills the gaps from the layer below. Cron and interval count as one setting. */
	JobOptions over(JobOptions below) {
		JobOptions schedule = hasSchedule() ? this : below;
		return new JobOptions(first(enabled, below.enabled), first(description, below.description), schedule.cron,
				schedule.every, first(zone, below.zone), first(priority, below.priority), first(misfire, below.misfire),
				first(overlap, below.overlap), first(retries, below.retries), first(backoff, below.backoff),
				first(maxBackoff, below.maxBackoff), first(timeout, below.timeout));
	}

	/**
	 * Reports each value that can't work, by its setting's name. Returns the options with
	 * harmless values in their place, so that the remaining checks can go on.
	 */
	JobOptions checked(BiConsumer<String, IllegalArgumentException> report) {
		Checker check = new Checker(report);
		String usableZone = check.accepts("zone", zone, (text) -> Cron.parse("@daily", text)) ? zone : null;
		String cronZone = Objects.requireNonNullElse(usableZone, "");
		boolean cronWorks = check.accepts("cron", JobSchedule.active(cron), (text) -> Cron.parse(text, cronZone));
		boolean everyWorks = check.accepts("every", JobSchedule.active(every), Durations::parse);
		boolean retriesWork = check.accepts("retries", retries, JobOptions::requireNotNegative);
		boolean backoffWorks = check.accepts("backoff", backoff, Durations::parse);
		boolean maxBackoffWorks = check.accepts("max-backoff", maxBackoff, Durations::parse);
		boolean timeoutWorks = check.accepts("timeout", JobSchedule.active(timeout), Durations::parse);
		return new JobOptions(enabled, description, cronWorks ? cron : QuartzJob.DISABLED,
				everyWorks ? every : QuartzJob.DISABLED, usableZone, priority, misfire, overlap,
				retriesWork ? retries : Integer.valueOf(0), backoffWorks ? backoff : ANY_WAIT,
				maxBackoffWorks ? maxBackoff : ANY_WAIT, timeoutWorks ? timeout : null);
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
