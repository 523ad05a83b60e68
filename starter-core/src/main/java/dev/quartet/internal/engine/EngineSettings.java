package dev.quartet.internal.engine;

import java.time.Duration;

import dev.quartet.internal.cluster.NodeSettings;
import dev.quartet.internal.deploy.ApplicationName;
import dev.quartet.internal.dispatch.TriggerAdvancer;
import dev.quartet.internal.execution.RunHooks;
import dev.quartet.internal.history.Retention;
import dev.quartet.internal.schedule.Durations;
import dev.quartet.spi.SchedulerDriver;
import org.jspecify.annotations.Nullable;
import org.quartz.impl.jdbcjobstore.Constants;

/**
 * The settings of an {@link Engine}.
 *
 * @param schedulerName the cluster's name; several can share the tables
 * @param misfireThreshold how late a trigger may be before its misfire instruction
 * applies
 * @param pollInterval the longest time between looks for work while notifications arrive
 * @param overwrite whether a changed declaration replaces what is stored, if the user has
 * said so
 * @param keepOrphans how long something that no live node declares is kept
 * @param classLoader loads the application's jobs and job data
 * @param driver drives the node by hand, which needs a new memory database and takes the
 * misfire threshold away
 */
public record EngineSettings(String schedulerName, NodeSettings node, Tables tables, Duration misfireThreshold,
		Duration pollInterval, @Nullable Boolean overwrite, Duration keepOrphans, Retention retention, RunHooks hooks,
		ClassLoader classLoader, @Nullable SchedulerDriver driver) {

	public EngineSettings {
		misfireThreshold = (driver != null) ? TriggerAdvancer.NO_THRESHOLD : Durations.capped(misfireThreshold);
		pollInterval = Durations.capped(pollInterval);
		keepOrphans = Durations.capped(keepOrphans);
	}

	/**
	 * The settings that apply only to a real database.
	 *
	 * @param prefix as Quartz's {@code tablePrefix}
	 * @param useProperties as Quartz's setting of that name
	 * @param migrate whether to create and upgrade the tables
	 * @param lookForFormer whether Quartet 0.1 may have put the tables in another schema
	 * @param application the application's name, if it must match those in the cluster
	 */
	public record Tables(String prefix, boolean useProperties, boolean migrate, boolean lookForFormer,
			@Nullable ApplicationName application) {

		public static final Tables IN_MEMORY = new Tables(Constants.DEFAULT_TABLE_PREFIX, false, true, false, null);

	}

}
