package dev.quartet.execution;

import java.time.Duration;
import java.util.Objects;

import dev.quartet.Outcome;
import dev.quartet.support.Text;
import org.jspecify.annotations.Nullable;
import org.quartz.JobPersistenceException;
import org.quartz.Trigger.CompletedExecutionInstruction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a shell has seen of its attempt, and the ending that follows from it.
 */
final class Report {

	private static final Logger logger = LoggerFactory.getLogger(Report.class);

	CompletedExecutionInstruction instruction = CompletedExecutionInstruction.NOOP;

	@Nullable Stop stop;

	@Nullable Throwable failure;

	@Nullable Object result;

	boolean vetoed;

	Ending toEnding(ActiveRun run, @Nullable JobDefinition definition, Execution execution) {
		// A job that returns after its interrupt may have done only half of its work.
		if (stop == Stop.SHUTDOWN || stop == Stop.CUT_OFF) {
			return run.abandoned(stop);
		}
		Long startedAt = run.startedAt();
		long now = Math.max(run.host().now(), (startedAt != null) ? startedAt : 0);
		Ending.Effects effects = effects(run, definition, now);
		Outcome outcome = outcome();
		if (outcome != Outcome.SUCCEEDED) {
			QueuedRun next = (definition != null && !execution.single()) ? retry(run, definition.retry(), now) : null;
			return Ending.of(run.firing(), outcome, startedAt, now, error(), next).with(null, effects);
		}
		String json = null;
		String error = null;
		if (definition != null && result != null) {
			try {
				json = execution.json().writeResult(result);
			}
			catch (RuntimeException | StackOverflowError ex) {
				// The work is done, so a retry would only do it twice.
				error = Text.storable(String.valueOf(ex.getMessage()), 1_000);
				logger.warn("Job {} succeeded, but its result is not kept: {}", Text.oneLine(run.job()),
						Text.oneLine(error));
			}
		}
		return Ending.of(run.firing(), outcome, startedAt, now, error, null).with(json, effects);
	}

	private Ending.Effects effects(ActiveRun run, @Nullable JobDefinition definition, long now) {
		Duration delay = (definition != null) ? definition.fixedDelay() : null;
		Ending.Effects effects = Ending.Effects.of(instruction, run.bundle().getJobDetail(),
				(delay != null) ? now + delay.toMillis() : null);
		try {
			if (effects.jobData() != null) {
				run.host().checkStorable(effects.jobData());
			}
			return effects;
		}
		catch (JobPersistenceException ex) {
			logger.error("Job {} left data that can't be stored: {}", Text.oneLine(run.job()),
					Text.oneLine(ex.getMessage()));
			failure = ex;
			return new Ending.Effects(instruction, null, effects.nextFireTime());
		}
	}

	private Outcome outcome() {
		if (stop != null) {
			return (stop == Stop.TIMED_OUT) ? Outcome.TIMED_OUT : Outcome.CANCELLED;
		}
		return (failure != null) ? Outcome.FAILED : vetoed ? Outcome.SKIPPED : Outcome.SUCCEEDED;
	}

	private String error() {
		String reason = (stop != null) ? stop.explanation() : vetoed ? "A trigger listener vetoed the run" : null;
		if (failure == null) {
			return Objects.requireNonNull(reason);
		}
		return ((reason != null) ? reason + "\n" : "") + Text.stackTrace(failure);
	}

	private @Nullable QueuedRun retry(ActiveRun run, RetryPolicy policy, long now) {
		Outcome outcome = outcome();
		boolean unscheduled = instruction == CompletedExecutionInstruction.SET_TRIGGER_COMPLETE
				|| instruction == CompletedExecutionInstruction.SET_ALL_JOB_TRIGGERS_COMPLETE;
		if ((outcome != Outcome.FAILED && outcome != Outcome.TIMED_OUT) || unscheduled) {
			return null;
		}
		int failures = run.firing().run().failures();
		if (failures >= policy.retries()) {
			logger.error("Run {} of job {} has ended as {} and is not tried again", run.runId(),
					Text.oneLine(run.job()), outcome);
			return null;
		}
		return run.firing().retry(now + policy.waitMillis(failures));
	}

}
