package dev.quartet.internal.definition;

import dev.quartet.ConfigurationException;
import org.quartz.JobDetail;
import org.quartz.spi.TriggerFiredBundle;

import org.springframework.beans.BeansException;
import org.springframework.beans.factory.config.AutowireCapableBeanFactory;
import org.springframework.context.ApplicationContext;
import org.springframework.scheduling.quartz.SpringBeanJobFactory;

/**
 * Makes a new instance of a job class for each run, with constructor and field injection
 * and with job data as properties.
 */
public final class SpringJobFactory extends SpringBeanJobFactory {

	public SpringJobFactory(ApplicationContext context) {
		setApplicationContext(context);
	}

	@Override
	protected Object createJobInstance(TriggerFiredBundle bundle) throws Exception {
		// The job may have been stored by stock Quartz, or before it was annotated.
		JtaJobs.refuseToRun(bundle.getJobDetail());
		return super.createJobInstance(bundle);
	}

	/** Makes and discards an instance, so that a missing dependency shows at start-up. */
	public static void verify(ApplicationContext context, JobDetail job) {
		if (job.getJobClass() == MethodJob.class) {
			return;
		}
		JtaJobs.refuseToRun(job);
		try {
			AutowireCapableBeanFactory beans = context.getAutowireCapableBeanFactory();
			beans.destroyBean(beans.createBean(job.getJobClass()));
		}
		catch (BeansException ex) {
			throw new ConfigurationException(
					"The job '" + JobNames.of(job.getKey()) + "' (" + job.getJobClass().getName()
							+ ") can't be created: " + ex.getMostSpecificCause().getMessage(),
					"Define the beans that it needs, or remove the job.", ex);
		}
	}

}
