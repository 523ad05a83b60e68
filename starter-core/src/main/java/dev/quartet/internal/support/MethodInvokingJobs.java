package dev.quartet.internal.support;

import dev.quartet.ConfigurationException;
import org.quartz.JobDataMap;
import org.quartz.JobDetail;

import org.springframework.scheduling.quartz.MethodInvokingJobDetailFactoryBean;

/**
 * Recognizes the jobs of Spring's {@link MethodInvokingJobDetailFactoryBean}, which no
 * database can store.
 */
public final class MethodInvokingJobs {

	public static final String PROBLEM = "A MethodInvokingJobDetailFactoryBean keeps a live object in its job's data, "
			+ "which a database can't hold.";

	public static final String FIX = "Put @QuartzJob on the method instead, or set spring.quartz.job-store-type=memory.";

	private MethodInvokingJobs() {
	}

	public static boolean madeData(JobDataMap data) {
		return data.values().stream().anyMatch(MethodInvokingJobDetailFactoryBean.class::isInstance);
	}

	/** Stops start-up if the job is one of them. */
	public static void refuse(JobDetail job) {
		if (madeData(job.getJobDataMap())) {
			throw new ConfigurationException("The job " + Text.oneLine(job.getKey()) + " can't be stored. " + PROBLEM,
					FIX);
		}
	}

}
