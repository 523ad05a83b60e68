package dev.quartet.spi;

import java.time.Instant;

import org.jspecify.annotations.Nullable;
import org.quartz.JobKey;

/**
 * Something that a person or a client did by hand.
 *
 * @param id unique; equal ids mean the same request
 * @param time when it was done
 * @param actor who did it
 * @param kind what was done
 * @param job the job concerned
 * @param target the run's id or the trigger's name, unless the job itself was meant
 * @param fingerprint of the payload that a run was started with
 */
public record Action(String id, Instant time, String actor, Kind kind, JobKey job, @Nullable String target,
		@Nullable String fingerprint) {

	/** What was done. */
	public enum Kind {

		START, PAUSE, RESUME, CANCEL, RETRY, RESET

	}

}
