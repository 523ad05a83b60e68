package dev.quartet.execution;

import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;

import dev.quartet.JobContext;
import dev.quartet.support.Text;
import org.jspecify.annotations.Nullable;
import org.quartz.Job;
import org.quartz.JobDetail;
import org.quartz.JobExecutionContext;
import org.quartz.JobExecutionException;
import org.quartz.Scheduler;
import org.quartz.SchedulerException;
import org.quartz.Trigger.CompletedExecutionInstruction;
import org.quartz.core.JobRunShell;
import org.quartz.core.QuartzScheduler;
import org.quartz.impl.JobExecutionContextImpl;
import org.quartz.spi.OperableTrigger;
import org.quartz.spi.TriggerFiredBundle;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

/**
 * Takes one attempt through Quartz's listeners and its job. Unlike Quartz's own shell, it
 * creates the job on the worker's thread, and it always tells the store how things ended.
 */
final class RunShell extends JobRunShell {

	private static final Logger logger = LoggerFactory.getLogger(RunShell.class);

	private final Execution execution;

	private final JobDetail detail;

	private final OperableTrigger trigger;

	private final @Nullable JobDefinition definition;

	private final Report report = new Report();

	RunShell(Scheduler scheduler, TriggerFiredBundle bundle, Execution execution) {
		super(scheduler, bundle);
		this.execution = execution;
		this.detail = bundle.getJobDetail();
		this.trigger = bundle.getTrigger();
		this.definition = execution.catalog().definition(detail.getKey());
	}

	@Override
	public void initialize(QuartzScheduler quartz) {
		this.qs = quartz;
	}

	void handBack() {
		ActiveRun run = execution.runs().get(trigger.getFireInstanceId());
		if (run != null) {
			run.handBack();
		}
	}

	@Override
	public void run() {
		ActiveRun run = execution.runs().get(trigger.getFireInstanceId());
		if (run == null || !run.begin()) {
			return;
		}
		long begunNanos = System.nanoTime();
		execution.runs().setCurrent(run);
		MDC.put("job", Text.oneLine(run.job()));
		MDC.put("runId", run.runId());
		BiConsumer<Ending, @Nullable Throwable> observed = RunObserver.NONE.begun(run);
		try {
			observed = Objects.requireNonNull(execution.observer().get()).begun(run);
			JobExecutionContextImpl context = new JobExecutionContextImpl(scheduler, firedTriggerBundle, createJob());
			context.put(JobContext.class, run);
			while (attempt(run, context) == CompletedExecutionInstruction.RE_EXECUTE_JOB && report.stop == null) {
				context.incrementRefireCount();
			}
		}
		catch (Throwable ex) {
			if (run.startedAt() == null) {
				report.failure = ex;
			}
			qs.notifySchedulerListenersError(
					"Job " + Text.oneLine(run.job()) + " could not be created, or one of its listeners failed",
					(ex instanceof SchedulerException known) ? known : new SchedulerException(ex));
		}
		finally {
			try {
				end(run, observed);
				execution.pace().record(detail, System.nanoTime() - begunNanos);
			}
			finally {
				MDC.remove("job");
				MDC.remove("runId");
				execution.runs().setCurrent(null);
				Thread.interrupted();
			}
		}
	}

	private void end(ActiveRun run, BiConsumer<Ending, @Nullable Throwable> observed) {
		Ending ending = report.toEnding(run, definition, execution);
		try {
			run.end(ending);
		}
		finally {
			observed.accept(ending, report.failure);
		}
	}

	private Job createJob() throws SchedulerException {
		if (definition != null && definition.method() != null) {
			return new MethodJob(definition.method(), execution.json());
		}
		// If a plain job can't be created, Quartz stops its triggers. An annotated one
		// retries.
		if (definition == null) {
			report.instruction = CompletedExecutionInstruction.SET_ALL_JOB_TRIGGERS_ERROR;
		}
		Job job = qs.getJobFactory().newJob(firedTriggerBundle, scheduler);
		report.instruction = CompletedExecutionInstruction.NOOP;
		return job;
	}

	private CompletedExecutionInstruction attempt(ActiveRun run, JobExecutionContextImpl context)
			throws SchedulerException {
		if (qs.notifyTriggerListenersFired(context)) {
			report.vetoed = true;
			report.instruction = trigger.executionComplete(context, null);
			qs.notifyJobListenersWasVetoed(context);
		}
		else {
			qs.notifyJobListenersToBeExecuted(context);
			JobExecutionException failure = execute(run, context);
			report.instruction = trigger.executionComplete(context, failure);
			notifyExecuted(context, failure);
			qs.notifyTriggerListenersComplete(context, report.instruction);
		}
		if (trigger.getNextFireTime() == null && report.instruction != CompletedExecutionInstruction.RE_EXECUTE_JOB) {
			qs.notifySchedulerListenersFinalized(trigger);
		}
		return report.instruction;
	}

	private @Nullable JobExecutionException execute(ActiveRun run, JobExecutionContextImpl context) {
		report.failure = null;
		report.stop = run.enterJob(context.getJobInstance(), (definition != null) ? definition.timeout() : null);
		if (report.stop != null) {
			return new JobExecutionException(report.stop.explanation());
		}
		long startNanos = System.nanoTime();
		Throwable thrown = null;
		try {
			context.getJobInstance().execute(context);
		}
		catch (Throwable ex) {
			thrown = ex;
		}
		report.stop = run.leaveJob();
		context.setJobRunTime(TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNanos));
		report.result = context.getResult();
		if (thrown == null) {
			return null;
		}
		if (thrown instanceof JobExecutionException failure) {
			boolean wrapped = context.getJobInstance() instanceof MethodJob && failure.getCause() != null;
			report.failure = wrapped ? failure.getCause() : failure;
			if (report.stop == null) {
				logger.warn("Attempt {} of job {} failed", run.attempt(), Text.oneLine(run.job()), report.failure);
			}
			return failure;
		}
		report.failure = thrown;
		SchedulerException unhandled = new SchedulerException("Job threw an unhandled exception.", thrown);
		qs.notifySchedulerListenersError("Job " + Text.oneLine(run.job()) + " threw an exception.", unhandled);
		return new JobExecutionException(unhandled, false);
	}

	private void notifyExecuted(JobExecutionContext context, @Nullable JobExecutionException failure)
			throws SchedulerException {
		try {
			qs.notifyJobListenersWasExecuted(context, failure);
		}
		catch (SchedulerException | Error ex) {
			// Quartz's own listeners come last, and would list the job as executing for
			// good.
			qs.getInternalJobListeners().forEach((listener) -> listener.jobWasExecuted(context, failure));
			throw ex;
		}
	}

}
