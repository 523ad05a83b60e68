package dev.quartet.history;

import java.time.Duration;

import dev.quartet.Outcome;

/**
 * How long the history keeps an attempt.
 *
 * @param successes for attempts that succeeded or were skipped
 * @param failures for all others
 */
public record Retention(Duration successes, Duration failures) {

	Duration of(Outcome outcome) {
		return (outcome == Outcome.SUCCEEDED || outcome == Outcome.SKIPPED) ? successes : failures;
	}

}
