package dev.quartet.autoconfigure;

import java.util.List;
import java.util.stream.Stream;

import dev.quartet.ConfigurationException;
import dev.quartet.internal.support.Text;

/**
 * The {@code org.quartz.*} keys that Quartet knows, in any letter case and with or
 * without dashes.
 */
final class QuartzKeys {

	static final String PREFIX = "org.quartz.";

	/** Keys that Quartet's own store and threads read. */
	private static final List<String> READ = List.of("scheduler.instanceName", "scheduler.instanceId",
			"scheduler.instanceIdGenerator.class", "scheduler.idleWaitTime", "threadPool.class",
			"threadPool.threadCount", "threadPool.threadPriority", "threadPool.threadNamePrefix",
			"threadPool.makeThreadsDaemons", "jobStore.class", "jobStore.tablePrefix", "jobStore.useProperties",
			"jobStore.misfireThreshold", "jobStore.clusterCheckinInterval",
			"scheduler.wrapJobExecutionInUserTransaction", "scheduler.rmi.proxy", "scheduler.jmx.proxy");

	/** Keys that tune or repair parts of stock Quartz which Quartet replaces. */
	private static final List<String> IGNORED = List.of("scheduler.skipUpdateCheck", "scheduler.dbFailureRetryInterval",
			"scheduler.batchTriggerAcquisitionMaxCount", "scheduler.batchTriggerAcquisitionFireAheadTimeWindow",
			"scheduler.classLoadHelper.class", "scheduler.jobFactory.class",
			"threadPool.threadsInheritContextClassLoaderOfInitializingThread",
			"threadPool.threadsInheritGroupOfInitializingThread", "jobStore.isClustered", "jobStore.dataSource",
			"jobStore.nonManagedTXDataSource", "jobStore.driverDelegateClass", "jobStore.acquireTriggersWithinLock",
			"jobStore.lockOnInsert", "jobStore.useDBLocks", "jobStore.selectWithLockSQL", "jobStore.lockHandler.class",
			"jobStore.maxMisfiresToHandleAtATime", "jobStore.doubleCheckLockMisfireHandler", "jobStore.dbRetryInterval",
			"jobStore.dontSetAutoCommitFalse", "jobStore.dontSetNonManagedTXConnectionAutoCommitFalse",
			"jobStore.txIsolationLevelSerializable", "jobStore.txIsolationLevelReadCommitted",
			"jobStore.makeThreadsDaemons", "jobStore.threadsInheritInitializersClassLoadContext",
			"jobStore.useEnhancedStatements", "dataSource.provider");

	/** Keys that go to Quartz as they are. */
	private static final List<String> PASSED = List.of("scheduler.threadName", "scheduler.makeSchedulerThreadDaemon",
			"scheduler.threadsInheritContextClassLoaderOfInitializer", "scheduler.interruptJobsOnShutdown",
			"scheduler.interruptJobsOnShutdownWithWait", "scheduler.jmx.export", "scheduler.jmx.objectName",
			"scheduler.rmi.export", "scheduler.rmi.registryHost", "scheduler.rmi.registryPort",
			"scheduler.rmi.serverPort", "scheduler.rmi.createRegistry", "scheduler.rmi.bindName");

	/**
	 * Groups whose keys go to Quartz, which checks them against the classes they name.
	 */
	private static final List<String> PASSED_GROUPS = List.of("plugin.", "jobListener.", "triggerListener.",
			"context.key.", "threadExecutor.");

	private QuartzKeys() {
	}

	/** Returns the key as Quartz spells it, without the prefix. */
	static String canonical(String key) {
		String bare = key.strip();
		if (bare.regionMatches(true, 0, PREFIX, 0, PREFIX.length())) {
			bare = bare.substring(PREFIX.length());
		}
		String relaxed = Spelling.relax(bare);
		for (String known : all()) {
			if (Spelling.relax(known).equals(relaxed)) {
				return known;
			}
		}
		if (relaxed.matches("datasource\\.[^.]+\\.provider")) {
			// On its own it names no database, only Quartz's choice of pool.
			return "dataSource.provider";
		}
		for (String group : PASSED_GROUPS) {
			if (bare.regionMatches(true, 0, group, 0, group.length())) {
				return group + bare.substring(group.length());
			}
		}
		throw new ConfigurationException(
				"Quartet does not know or support the Quartz property '" + Text.oneLine(key) + "'.", fixFor(relaxed));
	}

	static boolean isPassed(String canonical) {
		return PASSED.contains(canonical) || PASSED_GROUPS.stream().anyMatch(canonical::startsWith);
	}

	static List<String> all() {
		return Stream.of(READ, IGNORED, PASSED).flatMap(List::stream).toList();
	}

	private static String fixFor(String relaxed) {
		if (relaxed.startsWith("datasource.")) {
			return "Remove the org.quartz.dataSource.* keys. The scheduler uses the application's database, "
					+ "or the one in quartet.datasource.url.";
		}
		return Spelling.nearest(relaxed, all())
			.map((known) -> "Did you mean '" + PREFIX + known + "'?")
			.orElse("Remove it from spring.quartz.properties.");
	}

}
