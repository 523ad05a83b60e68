package dev.quartet.execution;

import java.time.Instant;
import java.util.Optional;

import dev.quartet.Attempt;
import dev.quartet.Outcome;
import dev.quartet.support.Text;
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

	private static final int MAX_CAUSE = 1_000;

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
		return last(firing, Outcome.CANCELLED, now, (attempt != null) ? attempt.error() : null).with(null, effects);
	}

	/** Returns this without its next attempt, if that would be one recovery too many. */
	public Ending limitedTo(int maxRecoveries) {
		if (next == null || attempt == null || attempt.outcome() != Outcome.ABANDONED
				|| RunData.read(QueuedRun.keyOf(next.id()), next.data()).recoveries() <= maxRecoveries) {
			return this;
		}
		return last(firing, Outcome.ABANDONED, attempt.endedAt().toEpochMilli(),
				attempt.error() + "; the run is given up after " + firing.run().recoveries() + " recoveries");
	}

	/** Returns a failure in place of this, which holds data that can't be stored. */
	public Ending withoutData(long now, Throwable cause) {
		Firing bare = new Firing(firing.id(), firing.job(), firing.trigger(), new JobDataMap(), firing.run(),
				firing.priority(), firing.scheduledAt(), firing.triggerTime(), firing.node(), firing.traits());
		String earlier = (attempt != null && attempt.error() != null) ? "\n" + attempt.error() : "";
		return last(bare, Outcome.FAILED, now, Text.storable(cause.toString(), MAX_CAUSE) + earlier).with(null,
				new Effects(effects.instruction(), null, effects.nextFireTime()));
	}

	/** Returns this with its outcome, but without its result and error. */
	public Ending withoutTexts() {
		if (attempt == null) {
			return this;
		}
		Attempt bare = new Attempt(attempt.number(), attempt.node(), attempt.scheduledAt(), attempt.startedAt(),
				attempt.endedAt(), attempt.outcome(), "The database refused the attempt's "
						+ ((result != null) ? "result" : "error text") + "; see the node's log");
		return new Ending(firing, bare, null, next, effects);
	}

	/** Returns about how many characters of payload, result and error it holds. */
	public long size() {
		return (long) length(result) + length(firing.data().get(RunData.PAYLOAD))
				+ length((attempt != null) ? attempt.error() : null);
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

	private static int length(@Nullable Object value) {
		return (value instanceof String text) ? text.length() : 0;
	}

	private Ending last(Firing ended, Outcome outcome, long now, @Nullable String error) {
		Instant startedAt = (attempt != null) ? attempt.startedAt() : null;
		return of(ended, outcome, (startedAt != null) ? startedAt.toEpochMilli() : null, now, error, null);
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
