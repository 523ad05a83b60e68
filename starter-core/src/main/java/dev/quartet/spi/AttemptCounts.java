package dev.quartet.spi;

import java.util.OptionalLong;

import dev.quartet.Attempt;
import dev.quartet.Outcome;

/**
 * The attempts that ended in a period: a minute, or several that were added up.
 *
 * @param start when the period began, in milliseconds since 1970
 * @param succeeded how many succeeded
 * @param failed how many failed, timed out or were abandoned
 * @param started how many were first attempts that called their job
 * @param latenessSum the milliseconds by which those started late, added up
 * @param latenessMax the most for any one of them
 */
public record AttemptCounts(long start, long succeeded, long failed, long started, long latenessSum, long latenessMax) {

	public static final long MINUTE_MILLIS = 60_000;

	/**
	 * Returns how late a first attempt started. Retries wait on purpose, so have none.
	 */
	public static OptionalLong latenessOf(Attempt attempt) {
		return (attempt.number() == 1 && attempt.startedAt() != null)
				? OptionalLong
					.of(Math.max(0, attempt.startedAt().toEpochMilli() - attempt.scheduledAt().toEpochMilli()))
				: OptionalLong.empty();
	}

	public static AttemptCounts of(Attempt attempt) {
		Outcome outcome = attempt.outcome();
		boolean failed = outcome == Outcome.FAILED || outcome == Outcome.TIMED_OUT || outcome == Outcome.ABANDONED;
		OptionalLong lateness = latenessOf(attempt);
		return new AttemptCounts(attempt.endedAt().toEpochMilli() / MINUTE_MILLIS * MINUTE_MILLIS,
				(outcome == Outcome.SUCCEEDED) ? 1 : 0, failed ? 1 : 0, lateness.isPresent() ? 1 : 0,
				lateness.orElse(0), lateness.orElse(0));
	}

	public AttemptCounts plus(AttemptCounts other) {
		return new AttemptCounts(start, succeeded + other.succeeded, failed + other.failed, started + other.started,
				latenessSum + other.latenessSum, Math.max(latenessMax, other.latenessMax));
	}

}
