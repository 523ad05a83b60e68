package dev.quartet.internal.run;

import java.time.Instant;
import java.util.Objects;

import dev.quartet.Attempt;
import dev.quartet.Outcome;
import org.jspecify.annotations.Nullable;
import org.quartz.JobDataMap;
import org.quartz.JobKey;
import org.quartz.TriggerKey;

/**
 * An attempt that has ended, as the history keeps it.
 *
 * @param trigger the trigger that fired the run, or null if it was enqueued
 * @param attempt its times and outcome
 * @param last whether it ends the run
 * @param result the JSON of what the job returned; empty if it is long and was not read
 * @param data the trigger's job data, if the run can be retried and it was asked for
 */
public record HistoryEntry(String runId, JobKey job, @Nullable TriggerKey trigger, Attempt attempt, boolean last,
		@Nullable String result, @Nullable JobDataMap data) {

	/** Returns the entry of a queued run that was removed. */
	public static HistoryEntry cancelled(QueuedRun queued, long now) {
		RunData run = RunData.read(QueuedRun.keyOf(queued.id()), queued.data());
		Instant scheduledAt = Instant.ofEpochMilli(Objects.requireNonNullElse(run.scheduledAt(), queued.dueAt()));
		Attempt attempt = new Attempt(run.attempt(), null, scheduledAt, null, Instant.ofEpochMilli(now),
				Outcome.CANCELLED, null);
		return new HistoryEntry(queued.id(), queued.job(), run.origin(), attempt, true, null, queued.data());
	}

	/** Returns the attempt that starts this run over. */
	public QueuedRun reopen(long now, int priority) {
		JobDataMap kept = Objects.requireNonNull(data);
		RunData run = new RunData(attempt.number() + 1, 0, 0, attempt.scheduledAt().toEpochMilli(), trigger, null);
		return new QueuedRun(runId, job, now, priority, run.into(kept));
	}

}
