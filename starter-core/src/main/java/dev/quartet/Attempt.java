package dev.quartet;

import java.time.Instant;

import org.jspecify.annotations.Nullable;

/**
 * One entry in the history of a run.
 *
 * @param number from 1
 * @param node the node that made the attempt, if any did
 * @param scheduledAt when the run's first attempt was due
 * @param startedAt null if the job was never called
 * @param endedAt when the attempt ended, or was found to be abandoned
 * @param outcome how it ended
 * @param error the stack trace or reason, if something went wrong
 */
public record Attempt(int number, @Nullable String node, Instant scheduledAt, @Nullable Instant startedAt,
		Instant endedAt, Outcome outcome, @Nullable String error) {

}
