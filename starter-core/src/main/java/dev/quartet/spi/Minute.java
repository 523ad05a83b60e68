package dev.quartet.spi;

import java.util.OptionalLong;

import dev.quartet.Attempt;
import dev.quartet.Outcome;

/**
 * The attempts that ended in one minute.
 *
 * @param start when the minute began, in milliseconds since 1970
 * @param succeeded how many succeeded
 * @param failed how many failed, timed out or were abandoned
 * @param started how many were first attempts that called their job
 * @param latenessSum the milliseconds by which those started late, added up
 * @param latenessMax the most for any one of them
 */
public record Minute(long start, long succeeded, long failed, long started, long latenessSum, long latenessMax) {

	public static final long MILLIS = 60_000;

	/** Returns how late a first attempt started. A retry is meant to be late. */
	public static OptionalLong latenessOf(Attempt attempt) {
		return (attempt.number() == 1 && attempt.startedAt() != null)
				? OptionalLong
					.of(Math.max(0, attempt.startedAt().toEpochMilli() - attempt.scheduledAt().toEpochMilli()))
				: OptionalLong.empty();
	}

	public static Minute of(Attempt attempt) {
		Outcome outcome = attempt.outcome();
		boolean failed = outcome == Outcome.FAILED || outcome == Outcome.TIMED_OUT || outcome == Outcome.ABANDONED;
		OptionalLong lateness = latenessOf(attempt);
		return new Minute(attempt.endedAt().toEpochMilli() / MILLIS * MILLIS, (outcome == Outcome.SUCCEEDED) ? 1 : 0,
				failed ? 1 : 0, lateness.isPresent() ? 1 : 0, lateness.orElse(0), lateness.orElse(0));
	}

	public Minute plus(Minute other) {
		return new Minute(start, succeeded + other.succeeded, failed + other.failed, started + other.started,
				latenessSum + other.latenessSum, Math.max(latenessMax, other.latenessMax));
	}

}
