package dev.quartet.execution;

import java.util.Map;
import java.util.Objects;

import dev.quartet.support.Text;
import dev.quartet.support.Throwables;
import io.micrometer.observation.Observation;
import org.jspecify.annotations.Nullable;
import org.quartz.Scheduler;
import org.quartz.SchedulerException;
import org.quartz.Trigger;
import org.quartz.TriggerKey;
import org.quartz.core.JobRunShell;
import org.quartz.core.QuartzScheduler;
import org.quartz.spi.TriggerFiredBundle;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

/**
 * Takes one attempt from its claim to its ending. From the outside in, it sets up a clean
 * thread, the application's decorators, the run's context and its observation. Unlike
 * Quartz's own shell, it always tells the store how things ended.
 */
final class RunShell extends JobRunShell {

	private static final Logger logger = LoggerFactory.getLogger(RunShell.class);

	private static final String OBSERVER_FAILED = "A run could not be observed";

	private final Execution execution;

	private final @Nullable JobDefinition definition;

	private final @Nullable ActiveRun claimed;

	private final Report report = new Report();

	private RunObserver.Observed observed = RunObserver.Observed.NONE;

	RunShell(Scheduler scheduler, TriggerFiredBundle bundle, Execution execution) {
		super(scheduler, bundle);
		this.execution = execution;
		this.definition = execution.catalog().definition(bundle.getJobDetail().getKey());
		this.claimed = execution.runs().get(bundle.getTrigger().getFireInstanceId());
	}

	@Override
	public void initialize(QuartzScheduler quartz) {
		this.qs = quartz;
	}

	void handBack() {
		if (claimed != null) {
			claimed.handBack();
		}
	}

	@Override
	public void run() {
		ActiveRun run = claimed;
		if (run == null || !run.begin()) {
			return;
		}
		long begunNanos = System.nanoTime();
		ActiveRun outer = execution.runs().current();
		RunThread thread = null;
		try {
			execution.runs().setCurrent(run);
			thread = RunThread.prepare();
			decorate(run, thread.transactions());
		}
		catch (Throwable ex) {
			failedAroundJob(run, ex);
		}
		finally {
			try {
				end(run);
				execution.pace().record(firedTriggerBundle.getJobDetail(), System.nanoTime() - begunNanos);
			}
			finally {
				if (thread != null) {
					thread.restore();
				}
				execution.runs().setCurrent(outer);
			}
		}
	}

	private void decorate(ActiveRun run, OpenTransactions transactions) {
		labelLog(run);
		try {
			DecoratedTask.run(execution.hooks().decorators(), () -> {
				try {
					if (!execution.hooks().decorators().isEmpty()) {
						// A decorator may have replaced the MDC.
						labelLog(run);
					}
					Map<String, String> context = CarriedContext.read(run.firing().data());
					CarriedContext.runWith(execution.hooks().propagators(), context,
							() -> observe(run, context, transactions));
				}
				catch (Throwable ex) {
					failedAroundJob(run, ex);
				}
			});
		}
		finally {
			// A pool may refuse to roll back for a thread that is interrupted.
			Thread.interrupted();
			if (transactions.rollBackAll()) {
				report.fail(JobCall.leftOpen("The job, a listener or a TaskDecorator"));
				logger.error("A run of job {} left a transaction open, which was rolled back", Text.oneLine(run.job()));
			}
		}
	}

	private void observe(ActiveRun run, Map<String, String> context, OpenTransactions transactions) {
		UserCode.call(OBSERVER_FAILED,
				() -> observed = Objects.requireNonNull(execution.observer().get()).begun(run, context));
		Observation.Scope scope = RunThread.observationScope();
		try {
			new JobCall(qs, scheduler, run, execution, transactions, report).perform();
		}
		catch (Throwable ex) {
			failedAroundJob(run, ex);
		}
		finally {
			report.collect(run, definition, execution.json());
			RunThread.closeScopesInside(scope);
			UserCode.call(OBSERVER_FAILED, observed::closeScope);
		}
	}

	/** Before the job, a failure is the attempt's. After it, the outcome stands. */
	private void failedAroundJob(ActiveRun run, Throwable failure) {
		if (run.startedAt() == null && report.failure == null) {
			report.failure = failure;
		}
		String message = "Job " + Text.oneLine(run.job()) + " could not be started, or one of its listeners failed";
		new SchedulerEvents(qs).error(message, (failure instanceof SchedulerException known) ? known
				: new SchedulerException(Throwables.describe(failure), failure), true);
	}

	private void end(ActiveRun run) {
		Ending ending = report.toEnding(run, definition, execution);
		try {
			if (ending.next() == null && run.firing().traits().spent()) {
				UserCode.call("Scheduler listeners could not be told that a trigger is finalized",
						() -> new SchedulerEvents(qs).finalized(firedTriggerBundle.getTrigger(), () -> isFinal(run)));
			}
		}
		finally {
			Thread.interrupted();
			run.end(ending);
		}
		Throwable failure = report.failure;
		UserCode.call(OBSERVER_FAILED,
				() -> observed.ended(ending, (failure != null) ? Throwables.printable(failure) : null));
	}

	/** A further attempt shows the key of the first one's trigger, which may live on. */
	private boolean isFinal(ActiveRun run) throws SchedulerException {
		TriggerKey origin = run.firing().run().origin();
		Trigger stored = (origin != null) ? scheduler.getTrigger(origin) : null;
		return stored == null || stored.getNextFireTime() == null;
	}

	private static void labelLog(ActiveRun run) {
		MDC.put("job", Text.oneLine(run.job()));
		MDC.put("runId", run.runId());
	}

}
