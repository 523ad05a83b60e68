package dev.quartet.autoconfigure.observe;

import java.util.function.BiConsumer;

import dev.quartet.execution.ActiveRun;
import dev.quartet.execution.Ending;
import dev.quartet.execution.RunObserver;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.transport.ReceiverContext;
import org.jspecify.annotations.Nullable;
import org.quartz.JobDataMap;

/**
 * Makes an observation of each attempt. The trace of the caller that enqueued a run
 * travels in the run's data, so every attempt continues it, on whichever node.
 */
final class RunObservations implements RunObserver {

	private static final String PREFIX = "QUARTET_TRACE_";

	private final ObservationRegistry registry;

	private final JobTags tags;

	private final CallerTrace trace;

	RunObservations(ObservationRegistry registry, JobTags tags, CallerTrace trace) {
		this.registry = registry;
		this.tags = tags;
		this.trace = trace;
	}

	@Override
	public void enqueuing(JobDataMap data) {
		trace.inject((name, value) -> data.put(PREFIX + name, value));
	}

	@Override
	public BiConsumer<Ending, @Nullable Throwable> begun(ActiveRun run) {
		String job = tags.of(run.firing().job());
		Observation observation = Observation.createNotStarted("quartet.run", () -> contextOf(run), registry)
			.contextualName("run " + job)
			.lowCardinalityKeyValue(JobTags.JOB, job)
			.lowCardinalityKeyValue(JobTags.OUTCOME, "none")
			.highCardinalityKeyValue("job.key", run.job())
			.highCardinalityKeyValue("run.id", run.runId())
			.highCardinalityKeyValue("run.attempt", String.valueOf(run.attempt()))
			.start();
		Observation.Scope scope = observation.openScope();
		return (ending, failure) -> {
			scope.close();
			if (failure != null) {
				observation.error(failure);
			}
			if (ending.attempt() != null) {
				observation.lowCardinalityKeyValue(JobTags.OUTCOME, JobTags.of(ending.attempt().outcome()));
			}
			observation.stop();
		};
	}

	private static ReceiverContext<JobDataMap> contextOf(ActiveRun run) {
		ReceiverContext<JobDataMap> context = new ReceiverContext<>(
				(data, name) -> (data.get(PREFIX + name) instanceof String value) ? value : null);
		context.setCarrier(run.firing().data());
		return context;
	}

	/** Gives the headers of the current thread's trace, if it has one. */
	@FunctionalInterface
	interface CallerTrace {

		void inject(BiConsumer<String, String> carrier);

	}

}
