package dev.quartet.execution;

import java.time.Duration;

import org.quartz.JobDetail;

/**
 * Tells a node how long a job takes, whatever the speed of the machine.
 */
public final class Paces {

	private Paces() {
	}

	public static void teach(Execution execution, JobDetail job, Duration took) {
		execution.pace().record(job, took.toNanos());
	}

}
