package dev.quartet.internal.definition;

import dev.quartet.ConfigurationException;
import org.quartz.ExecuteInJTATransaction;
import org.quartz.JobDetail;
import org.quartz.JobPersistenceException;
import org.quartz.utils.ClassUtils;

/**
 * Refuses jobs that ask Quartz for a JTA transaction. They would run without one.
 */
public final class JtaJobs {

	private static final String FIX = "Replace the annotation with Spring's @Transactional on the job's execute method.";

	private JtaJobs() {
	}

	public static void refuseToStore(JobDetail job) throws JobPersistenceException {
		if (asksForJta(job)) {
			throw new JobPersistenceException(problem(job) + " " + FIX);
		}
	}

	public static void refuseToRun(JobDetail job) {
		if (asksForJta(job)) {
			throw new ConfigurationException(problem(job), FIX);
		}
	}

	private static boolean asksForJta(JobDetail job) {
		return ClassUtils.getAnnotation(job.getJobClass(), ExecuteInJTATransaction.class) != null;
	}

	private static String problem(JobDetail job) {
		return "The job '" + JobNames.of(job.getKey()) + "' (" + job.getJobClass().getName()
				+ ") is marked @ExecuteInJTATransaction, which Quartet does not support.";
	}

}
