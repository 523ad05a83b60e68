package dev.quartet.store;

import dev.quartet.declaration.Declarations;
import dev.quartet.execution.RunStore;
import org.quartz.JobPersistenceException;
import org.quartz.spi.JobStore;

/**
 * A job store that can also queue runs and apply declarations.
 */
public interface QuartetStore extends JobStore {

	RunStore runs();

	/** Stores what the application declares. It may be called more than once. */
	void declare(Declarations declarations) throws JobPersistenceException;

}
