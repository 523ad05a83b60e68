package dev.quartet.store;

import dev.quartet.cluster.ApplicationName;
import dev.quartet.cluster.NodeSettings;
import dev.quartet.deploy.DeploySettings;
import dev.quartet.firing.FiringSettings;
import dev.quartet.history.Retention;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a clustered store.
 *
 * @param schedulerName the cluster's name; several can share the tables
 * @param application the application's name, if it must match those in the cluster
 * @param tablePrefix as Quartz's {@code tablePrefix}
 * @param useProperties as Quartz's {@code useProperties}
 * @param migrate whether to create and upgrade the tables
 */
public record StoreSettings(String schedulerName, @Nullable ApplicationName application, String tablePrefix,
		boolean useProperties, boolean migrate, NodeSettings node, FiringSettings firing, DeploySettings deploy,
		Retention retention) {

}
