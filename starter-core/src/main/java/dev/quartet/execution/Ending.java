package dev.quartet.execution;

import java.time.Instant;
import java.util.Optional;

import dev.quartet.Attempt;
import dev.quartet.Outcome;
import org.jspecify.annotations.Nullable;
import org.quartz.JobDataMap;
import org.quartz.JobDetail;
import org.quartz.Trigger.CompletedExecutionInstruction;

/**
 * Everything that the store must write when an attempt is over.
 *
 * @param firing the attempt
 * @param attempt its history entry; null if it was handed back before it began
 * @param result the JSON of what the job returned
 * @param next the run's next attempt, if one follows
 * @param effects what it changes about its job and triggers
 */
public record Ending(Firing firing, @Nullable Attempt attempt, @Nullable String result, @Nullable QueuedRun next,
		Effects effects) {

	/** Returns an attempt that never began to the queue. */
	public static Ending handedBack(Firing firing, long now) {
		return new Ending(firing, null, null, firing.again(Math.min(firing.scheduledAt(), now)), Effects.NONE);
	}

	/** Ends an attempt that changes nothing about its job. */
	public static Ending of(Firing firing, Outcome outcome, @Nullable Long startedAt, long now, @Nullable String error,
			@Nullable QueuedRun next) {
		Attempt attempt = new Attempt(firing.run().attempt(), firing.node(), Instant.ofEpochMilli(firing.scheduledAt()),
				(startedAt != null) ? Instant.ofEpochMilli(startedAt) : null, Instant.ofEpochMilli(now), outcome,
				error);
		return new Ending(firing, attempt, null, next, Effects.NONE);
	}

	/** Ends an attempt of which Quartz has told the store nothing but the instruction. */
	public static Ending instructed(ActiveRun run, JobDetail job, CompletedExecutionInstruction instruction, long now) {
		boolean failed = instruction == CompletedExecutionInstruction.SET_TRIGGER_ERROR
				|| instruction == CompletedExecutionInstruction.SET_ALL_JOB_TRIGGERS_ERROR;
		return of(run.firing(), failed ? Outcome.FAILED : Outcome.SUCCEEDED, run.bundle().getFireTime().getTime(), now,
				failed ? "Quartz asked for " + instruction : null, null)
			.with(null, Effects.of(instruction, job, null));
	}

	/** Returns this for a run that was asked to stop: no further attempt follows. */
	public Ending cancelled(long now) {
		if (next == null) {
			return this;
		}
		Instant startedAt = (attempt != null) ? attempt.startedAt() : null;
		return of(firing, Outcome.CANCELLED, (startedAt != null) ? startedAt.toEpochMilli() : null, now,
				(attempt != null) ? attempt.error() : null, null)
			.with(null, effects);
	}

	public Ending with(@Nullable String result, Effects effects) {
		return new Ending(firing, attempt, result, next, effects);
	}

	/** Returns the history entry, if there is one. */
	public Optional<HistoryEntry> entry() {
		return Optional.ofNullable(attempt).map((ended) -> {
			boolean retryable = next == null && ended.outcome() != Outcome.SUCCEEDED;
			return new HistoryEntry(firing.runId(), firing.job(), firing.origin(), ended, next == null, result,
					retryable ? firing.data() : null);
		});
	}

	/**
	 * What an attempt changes about its job and triggers.
	 *
	 * @param instruction what the trigger asked for
	 * @param jobData the job's new data
	 * @param nextFireTime the new time of a fixed-delay schedule
	 */
	public record Effects(CompletedExecutionInstruction instruction, @Nullable JobDataMap jobData,
			@Nullable Long nextFireTime) {

		public static final Effects NONE = new Effects(CompletedExecutionInstruction.NOOP, null, null);

		/** Returns the effects of a run that has had this job in its hands. */
		public static Effects of(CompletedExecutionInstruction instruction, JobDetail job,
				@Nullable Long nextFireTime) {
			boolean changed = job.isPersistJobDataAfterExecution() && job.getJobDataMap().isDirty();
			return new Effects(instruction, changed ? job.getJobDataMap() : null, nextFireTime);
		}

	}

}
