package dev.quartet.execution;

import java.util.concurrent.atomic.AtomicReference;

import org.quartz.JobDataMap;
import org.quartz.JobDetail;
import org.quartz.Scheduler;
import org.quartz.Trigger;
import org.quartz.core.JobRunShell;
import org.quartz.core.JobRunShellFactory;
import org.quartz.spi.TriggerFiredBundle;

/**
 * What the runs on one node share.
 *
 * @param catalog the jobs that the node declares
 * @param runs the attempts in its hands
 * @param pace how long its jobs take
 * @param json the mapping of payloads and results
 * @param single whether the process exists for one attempt, which nothing may follow
 * @param hooks the application's beans that take part in runs
 * @param observer follows the runs
 */
public record Execution(JobCatalog catalog, ActiveRuns runs, Pace pace, Json json, boolean single, RunHooks hooks,
		AtomicReference<RunObserver> observer) {

	public Execution(Json json, boolean single) {
		this(json, single, RunHooks.NONE);
	}

	public Execution(Json json, boolean single, RunHooks hooks) {
		this(new JobCatalog(), new ActiveRuns(), new Pace(), json, single, hooks,
				new AtomicReference<>(RunObserver.NONE));
	}

	/** Adds the calling thread's context to the data of a run that is being enqueued. */
	public void captureContext(JobDataMap data) {
		CarriedContext.capture(hooks.propagators(), data);
	}

	public Firing.Traits traitsOf(JobDetail job, Trigger fired) {
		return new Firing.Traits(job.isConcurrentExecutionDisallowed(), job.requestsRecovery() && !single,
				job.isDurable(), fired.getNextFireTime() == null);
	}

	/** Returns the factory through which Quartz's loop starts runs. */
	public JobRunShellFactory shells(Scheduler scheduler) {
		return new JobRunShellFactory() {

			@Override
			public void initialize(Scheduler ignored) {
			}

			@Override
			public JobRunShell createJobRunShell(TriggerFiredBundle bundle) {
				return new RunShell(scheduler, bundle, Execution.this);
			}

		};
	}

}
