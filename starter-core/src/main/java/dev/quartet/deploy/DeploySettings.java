package dev.quartet.deploy;

import java.time.Duration;

import dev.quartet.schedule.Durations;

/**
 * How declarations reach the store.
 *
 * @param overwrite whether a changed declaration replaces what is stored
 * @param keepOrphans how long something that no live node declares is kept
 */
public record DeploySettings(boolean overwrite, Duration keepOrphans) {

	public DeploySettings {
		keepOrphans = Durations.capped(keepOrphans);
	}

}
