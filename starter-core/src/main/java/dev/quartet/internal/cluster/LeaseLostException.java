package dev.quartet.internal.cluster;

import dev.quartet.internal.support.FailureLog;
import org.quartz.JobPersistenceException;

/**
 * A write was refused because its node had been declared dead.
 */
public final class LeaseLostException extends JobPersistenceException implements FailureLog.ReportedElsewhere {

	private static final long serialVersionUID = 1L;

	LeaseLostException() {
		super("This node lost its cluster membership during the run, and other nodes have taken over its work");
	}

}
