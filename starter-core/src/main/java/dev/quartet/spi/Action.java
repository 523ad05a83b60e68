package dev.quartet.spi;

import java.time.Instant;

import org.jspecify.annotations.Nullable;

/**
 * Something that an operator did to a job, a trigger or a run.
 *
 * @param time when it was done
 * @param actor who did it
 * @param kind what was done
 * @param target the run's id or the trigger's name, unless the job itself was meant
 */
public record Action(Instant time, String actor, Kind kind, @Nullable String target) {

	/** What was done. */
	public enum Kind {

		START, PAUSE, RESUME, CANCEL, RETRY, RESET

	}

}
