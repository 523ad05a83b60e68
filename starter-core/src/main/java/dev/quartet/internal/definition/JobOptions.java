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

	static final JobOptions NONE = builder().build();

	private static final String ANY_WAIT = "1s";

	public static Builder builder() {
		return new Builder();
	}

	static JobOptions of(QuartzJob job, UnaryOperator<String> placeholders) {
		Function<String, @Nullable String> text = (value) -> {
			String resolved = placeholders.apply(value).strip();
			return resolved.isEmpty() ? null : resolved;
		};
		return builder().description(text.apply(job.description()))
			.cron(text.apply(job.cron()))
			.every(text.apply(job.every()))
			.zone(text.apply(job.zone()))
			.priority(job.priority())
			.misfire(job.misfire())
			.overlap(job.overlap())
			.retries((job.retries() != -1) ? job.retries() : null)
			.backoff(text.apply(job.backoff()))
			.timeout(text.apply(job.timeout()))
			.build();
	}

	/** Fills the gaps from the layer below. Cron and interval count as one setting. */
	JobOptions over(JobOptions below) {
		JobOptions schedule = hasSchedule() ? this : below;
		return builder().enabled(first(enabled, below.enabled))
			.description(first(description, below.description))
			.cron(schedule.cron)
			.every(schedule.every)
			.zone(first(zone, below.zone))
			.priority(first(priority, below.priority))
			.misfire(first((misfire != Misfire.DEFAULT) ? misfire : null, below.misfire))
			.overlap(first((overlap != Overlap.DEFAULT) ? overlap : null, below.overlap))
			.retries(first(retries, below.retries))
			.backoff(first(backoff, below.backoff))
			.maxBackoff(first(maxBackoff, below.maxBackoff))
			.timeout(first(timeout, below.timeout))
			.build();
	}

	/**
	 * Reports each value that can't work, by its setting's name. Returns the options with
	 * harmless values in their place, so that the remaining checks can go on.
	 */
	JobOptions checked(BiConsumer<String, IllegalArgumentException> report) {
		Checker check = new Checker(report);
		String usableZone = check.accepts("zone", zone, (text) -> Cron.parse("@daily", text)) ? zone : null;
		String cronZone = Objects.requireNonNullElse(usableZone, "");
		return builder().enabled(enabled)
			.description(description)
			.cron(check.accepts("cron", JobSchedule.active(cron), (text) -> Cron.parse(text, cronZone)) ? cron
					: QuartzJob.DISABLED)
			.every(check.accepts("every", JobSchedule.active(every), Durations::parse) ? every : QuartzJob.DISABLED)
			.zone(usableZone)
			.priority(priority)
			.misfire(misfire)
			.overlap(overlap)
			.retries(check.accepts("retries", retries, JobOptions::requireNotNegative) ? retries : Integer.valueOf(0))
			.backoff(check.accepts("backoff", backoff, Durations::parse) ? backoff : ANY_WAIT)
			.maxBackoff(check.accepts("max-backoff", maxBackoff, Durations::parse) ? maxBackoff : ANY_WAIT)
			.timeout(check.accepts("timeout", JobSchedule.active(timeout), Durations::parse) ? timeout : null)
			.build();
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

	/** Builds a layer in which every setting is left open at first. */
	public static final class Builder {

		private @Nullable Boolean enabled;

		private @Nullable String description;

		private @Nullable String cron;

		private @Nullable String every;

		private @Nullable String zone;

		private @Nullable Integer priority;

		private @Nullable Misfire misfire;

		private @Nullable Overlap overlap;

		private @Nullable Integer retries;

		private @Nullable String backoff;

		private @Nullable String maxBackoff;

		private @Nullable String timeout;

		private Builder() {
		}

		public Builder enabled(@Nullable Boolean enabled) {
			this.enabled = enabled;
			return this;
		}

		public Builder description(@Nullable String description) {
			this.description = description;
			return this;
		}

		public Builder cron(@Nullable String cron) {
			this.cron = cron;
			return this;
		}

		public Builder every(@Nullable String every) {
			this.every = every;
			return this;
		}

		public Builder zone(@Nullable String zone) {
			this.zone = zone;
			return this;
		}

		public Builder priority(@Nullable Integer priority) {
			this.priority = priority;
			return this;
		}

		public Builder misfire(@Nullable Misfire misfire) {
			this.misfire = misfire;
			return this;
		}

		public Builder overlap(@Nullable Overlap overlap) {
			this.overlap = overlap;
			return this;
		}

		public Builder retries(@Nullable Integer retries) {
			this.retries = retries;
			return this;
		}

		public Builder backoff(@Nullable String backoff) {
			this.backoff = backoff;
			return this;
		}

		public Builder maxBackoff(@Nullable String maxBackoff) {
			this.maxBackoff = maxBackoff;
			return this;
		}

		public Builder timeout(@Nullable String timeout) {
			this.timeout = timeout;
			return this;
		}

		public JobOptions build() {
			return new JobOptions(enabled, description, cron, every, zone, priority, misfire, overlap, retries, backoff,
					maxBackoff, timeout);
		}

	}

}
