package dev.quartet.declaration;

import java.util.function.Function;
import java.util.function.UnaryOperator;

import dev.quartet.Misfire;
import dev.quartet.Overlap;
import dev.quartet.QuartzJob;
import org.jspecify.annotations.Nullable;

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

	boolean hasSchedule() {
		return StringUtils.hasText(cron) || StringUtils.hasText(every);
	}

	private static <T> @Nullable T first(@Nullable T preferred, @Nullable T fallback) {
		return (preferred == null || (preferred instanceof String text && text.isBlank())) ? fallback : preferred;
	}

}
