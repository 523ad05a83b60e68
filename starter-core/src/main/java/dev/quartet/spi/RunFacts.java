package dev.quartet.spi;

import java.time.Instant;
import java.util.Comparator;

import dev.quartet.Attempt;
import dev.quartet.Outcome;
import dev.quartet.Run;
import dev.quartet.internal.run.ClaimedRun;
import dev.quartet.internal.support.Text;
import org.jspecify.annotations.Nullable;
import org.quartz.JobKey;

/**
 * A queued run, or an attempt that is running or has ended.
 *
 * @param id the run's id
 * @param job its job
 * @param outcome how the attempt ended
 * @param attempt its number; 0 for a queued run
 * @param last whether it has ended the run
 * @param node where it runs or ran
 * @param scheduledAt when the run is or was due
 * @param startedAt when the attempt began
 * @param endedAt when it ended
 * @param error the start of its stack trace or reason
 * @param progress what a running attempt last reported
 */
public record RunFacts(String id, JobKey job, @Nullable Outcome outcome, int attempt, boolean last,
		@Nullable String node, Instant scheduledAt, @Nullable Instant startedAt, @Nullable Instant endedAt,
		@Nullable String error, Run.@Nullable Progress progress) {

	private static final int ERROR_LENGTH = 300;

	public static final Comparator<RunFacts> NEWEST_FIRST = Comparator.comparing(RunFacts::position).reversed();

	public static RunFacts queued(String id, JobKey job, Instant dueAt) {
		return new RunFacts(id, job, null, 0, false, null, dueAt, null, null, null, null);
	}

	public static RunFacts running(String claimId, JobKey job, String node, Instant scheduledAt, Instant startedAt,
			Run.@Nullable Progress progress) {
		return new RunFacts(ClaimedRun.runIdOf(claimId), job, null, ClaimedRun.attemptOf(claimId), false, node,
				scheduledAt, startedAt, null, null, progress);
	}

	public static RunFacts ended(String id, JobKey job, Attempt attempt, boolean last) {
		String error = attempt.error();
		return new RunFacts(id, job, attempt.outcome(), attempt.number(), last, attempt.node(), attempt.scheduledAt(),
				attempt.startedAt(), attempt.endedAt(), (error != null) ? Text.storable(error, ERROR_LENGTH) : null,
				null);
	}

	public Position position() {
		Instant time = (endedAt != null) ? endedAt : (startedAt != null) ? startedAt : scheduledAt;
		return new Position(time.toEpochMilli(), id, attempt);
	}

}
