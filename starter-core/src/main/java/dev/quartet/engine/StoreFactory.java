package dev.quartet.engine;

import dev.quartet.cluster.NodeSettings;
import dev.quartet.execution.Execution;
import dev.quartet.store.QuartetStore;
import dev.quartet.support.BackgroundLoops;
import org.quartz.spi.OperableTrigger;

/**
 * Makes an engine's store. As a bean, it replaces the store that the settings ask for,
 * which is how quartet-test takes over.
 */
@FunctionalInterface
public interface StoreFactory {

	/** Creates a store, which starts and stops the loops with itself. */
	QuartetStore create(NodeSettings node, Execution execution, BackgroundLoops loops);

	/**
	 * Sees each trigger that is given to the scheduler, before its times are worked out.
	 */
	default void beforeScheduling(OperableTrigger trigger) {
	}

}
