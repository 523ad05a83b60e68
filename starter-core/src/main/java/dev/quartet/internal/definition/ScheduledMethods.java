package dev.quartet.internal.definition;

import java.lang.reflect.Method;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;

import dev.quartet.RunsLocally;
import dev.quartet.internal.schedule.Cron;
import dev.quartet.internal.schedule.Durations;
import org.jspecify.annotations.Nullable;

import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.format.annotation.DurationFormat;
import org.springframework.format.datetime.standard.DurationFormatterUtils;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.annotation.Schedules;
import org.springframework.util.Assert;

/**
 * Reads {@code @Scheduled} annotations with the meanings that Spring gives them.
 */
public final class ScheduledMethods {

	private ScheduledMethods() {
	}

	/** Returns whether Quartet, not Spring's own scheduler, runs a method. */
	public static boolean isClustered(Class<?> type, Method method, boolean clusterAll) {
		List<Scheduled> annotations = annotationsOf(method);
		if (annotations.isEmpty() || Candidate.annotationOf(method) != null) {
			return !annotations.isEmpty();
		}
		// A delay without a repetition means "once after this process has started".
		return clusterAll && annotations.stream().allMatch(ScheduledMethods::repeats)
				&& !type.getName().startsWith("org.springframework.")
				&& !AnnotatedElementUtils.hasAnnotation(method, RunsLocally.class)
				&& !AnnotatedElementUtils.hasAnnotation(type, RunsLocally.class);
	}

	public static List<Scheduled> annotationsOf(Method method) {
		return List
			.copyOf(AnnotatedElementUtils.getMergedRepeatableAnnotations(method, Scheduled.class, Schedules.class));
	}

	/** Returns the zone that a cron expression from configuration inherits. */
	static String zoneOf(List<Scheduled> annotations, UnaryOperator<String> placeholders) {
		return placeholders.apply(annotations.get(0).zone());
	}

	/**
	 * Returns the schedules of the annotations that are not switched off.
	 * @param zone replaces the annotations' zones
	 */
	static List<JobSchedule> schedulesOf(List<Scheduled> annotations, @Nullable String zone,
			UnaryOperator<String> placeholders) {
		return annotations.stream().flatMap((one) -> scheduleOf(one, zone, placeholders).stream()).toList();
	}

	private static Optional<JobSchedule> scheduleOf(Scheduled scheduled, @Nullable String zone,
			UnaryOperator<String> placeholders) {
		String cron = placeholders.apply(scheduled.cron()).strip();
		Duration rate = duration(scheduled.fixedRate(), scheduled.fixedRateString(), scheduled, placeholders);
		Duration delay = duration(scheduled.fixedDelay(), scheduled.fixedDelayString(), scheduled, placeholders);
		Duration initial = duration(scheduled.initialDelay(), scheduled.initialDelayString(), scheduled, placeholders);
		Assert.isTrue((cron.isEmpty() ? 0 : 1) + ((rate == null) ? 0 : 1) + ((delay == null) ? 0 : 1) == 1,
				"@Scheduled needs exactly one of cron, fixedRate and fixedDelay to run in the cluster");
		if (cron.equals(Scheduled.CRON_DISABLED)) {
			return Optional.empty();
		}
		if (!cron.isEmpty()) {
			Assert.isNull(initial, "@Scheduled takes no initialDelay with a cron expression");
			return Optional.of(JobSchedule
				.of(Cron.parseSpring(cron, (zone != null) ? zone : placeholders.apply(scheduled.zone()))));
		}
		Duration interval = Objects.requireNonNull((rate != null) ? rate : delay);
		Assert.isTrue(interval.toMillis() > 0, "@Scheduled needs an interval of at least a millisecond");
		return Optional
			.of(new JobSchedule(null, interval, Objects.requireNonNullElse(initial, Duration.ZERO), delay != null));
	}

	private static boolean repeats(Scheduled scheduled) {
		return scheduled.fixedRate() >= 0 || scheduled.fixedDelay() >= 0
				|| !(scheduled.cron() + scheduled.fixedRateString() + scheduled.fixedDelayString()).isBlank();
	}

	private static @Nullable Duration duration(long number, String text, Scheduled scheduled,
			UnaryOperator<String> placeholders) {
		ChronoUnit unit = scheduled.timeUnit().toChronoUnit();
		String resolved = placeholders.apply(text).strip();
		if (!resolved.isEmpty()) {
			return Durations
				.capped(DurationFormatterUtils.detectAndParse(resolved, DurationFormat.Unit.fromChronoUnit(unit)));
		}
		return (number >= 0) ? Durations.capped(Duration.ofNanos(scheduled.timeUnit().toNanos(number))) : null;
	}

}
