package dev.quartet.firing;

import java.time.Duration;

import dev.quartet.schedule.Durations;

/**
 * When a node looks for work, and what it does about late and lost runs.
 *
 * @param misfireThreshold how late a trigger may be before its misfire instruction
 * applies
 * @param pollInterval the longest time between looks while notifications arrive
 * @param maxRecoveries how often a run is started again after its node has died
 */
public record FiringSettings(Duration misfireThreshold, Duration pollInterval, int maxRecoveries) {

	private static final Duration DEAF_POLL_INTERVAL = Duration.ofMillis(250);

	public FiringSettings {
		misfireThreshold = Durations.capped(misfireThreshold);
		pollInterval = Durations.capped(pollInterval);
	}

	/** Returns the longest time between looks. */
	public Duration pollInterval(boolean listening) {
		return (listening || pollInterval.compareTo(DEAF_POLL_INTERVAL) < 0) ? pollInterval : DEAF_POLL_INTERVAL;
	}

}
