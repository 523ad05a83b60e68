package dev.quartet.autoconfigure.observe;

import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

import dev.quartet.Attempt;
import dev.quartet.Outcome;
import dev.quartet.spi.AttemptCounts;
import dev.quartet.spi.LocalNode;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import org.quartz.JobKey;

/**
 * Counts the attempts that this node puts into the history. Unlike observations, that
 * includes those of dead nodes and those that never started.
 */
final class RunMetrics implements LocalNode.HistoryListener {

	private final MeterRegistry registry;

	private final JobTags tags;

	private final Map<String, Meters> byJob = new ConcurrentHashMap<>();

	RunMetrics(MeterRegistry registry, JobTags tags) {
		this.registry = registry;
		this.tags = tags;
		// A counter that first appears with the value 1 shows no increase to alert on.
		tags.node().declaredJobs().forEach((job) -> metersOf(tags.of(job)));
		metersOf(JobTags.DYNAMIC);
	}

	@Override
	public void recorded(JobKey job, Attempt attempt, boolean last) {
		Meters meters = metersOf(tags.of(job));
		Counter counter = last ? Objects.requireNonNull(meters.runs().get(attempt.outcome())) : meters.retries();
		counter.increment();
		AttemptCounts.latenessOf(attempt)
			.ifPresent((millis) -> meters.lateness().record(millis, TimeUnit.MILLISECONDS));
	}

	private Meters metersOf(String job) {
		return byJob.computeIfAbsent(job, this::register);
	}

	private Meters register(String job) {
		Map<Outcome, Counter> runs = new EnumMap<>(Outcome.class);
		for (Outcome outcome : Outcome.values()) {
			runs.put(outcome,
					Counter.builder("quartet.runs")
						.description("Runs that have finished")
						.tags(JobTags.JOB, job, JobTags.OUTCOME, JobTags.of(outcome))
						.register(registry));
		}
		Counter retries = Counter.builder("quartet.retries")
			.description("Attempts after which the run was queued again")
			.tag(JobTags.JOB, job)
			.register(registry);
		Timer lateness = Timer.builder("quartet.lateness")
			.description("From a run's scheduled time to the start of its first attempt")
			.tag(JobTags.JOB, job)
			.register(registry);
		return new Meters(runs, retries, lateness);
	}

	private record Meters(Map<Outcome, Counter> runs, Counter retries, Timer lateness) {

	}

}
