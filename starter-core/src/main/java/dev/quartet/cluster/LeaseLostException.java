package dev.quartet.cluster;

import org.quartz.JobPersistenceException;

/**
 * A write was refused because its node had been declared dead.
 */
public final class LeaseLostException extends JobPersistenceException {

	private static final long serialVersionUID = 1L;

	LeaseLostException() {
		super("This node lost its cluster membership during the run, and other nodes have taken over its work");
	}

}
