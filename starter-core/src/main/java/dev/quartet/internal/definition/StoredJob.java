package dev.quartet.internal.definition;

import org.quartz.DisallowConcurrentExecution;
import org.quartz.JobBuilder;
import org.quartz.JobDetail;
import org.quartz.PersistJobDataAfterExecution;
import org.quartz.impl.JobDetailImpl;

/**
 * A job detail that can forbid overlap although its class has no annotation to say so.
 */
public final class StoredJob extends JobDetailImpl {

	private static final long serialVersionUID = 1L;

	/** Quartz searches the class hierarchy each time that it is asked. */
	private static final ClassValue<Annotations> ANNOTATIONS = new ClassValue<>() {
		@Override
		protected Annotations computeValue(Class<?> type) {
			return new Annotations(
					org.quartz.utils.ClassUtils.isAnnotationPresent(type, DisallowConcurrentExecution.class),
					org.quartz.utils.ClassUtils.isAnnotationPresent(type, PersistJobDataAfterExecution.class));
		}
	};

	private final boolean exclusive;

	public StoredJob(JobDetail job, boolean exclusive) {
		this.exclusive = exclusive;
		setKey(job.getKey());
		setJobClass(job.getJobClass());
		setDescription(job.getDescription());
		setDurability(job.isDurable());
		setRequestsRecovery(job.requestsRecovery());
		setJobDataMap(job.getJobDataMap());
	}

	/** Returns the name under which a job's class is stored. */
	public static String classNameOf(JobDetail job) {
		return (job.getJobClass() == MethodJob.class) ? MethodJob.STORED_NAME : job.getJobClass().getName();
	}

	@Override
	public boolean isConcurrentExecutionDisallowed() {
		return exclusive || ANNOTATIONS.get(getJobClass()).exclusive();
	}

	@Override
	public boolean isPersistJobDataAfterExecution() {
		return ANNOTATIONS.get(getJobClass()).persistent();
	}

	@Override
	public JobBuilder getJobBuilder() {
		JobBuilder builder = new JobBuilder() {
			@Override
			public JobDetail build() {
				return new StoredJob(super.build(), exclusive);
			}
		};
		return builder.ofType(getJobClass())
			.withIdentity(getKey())
			.withDescription(getDescription())
			.storeDurably(isDurable())
			.requestRecovery(requestsRecovery())
			.usingJobData(getJobDataMap());
	}

	private record Annotations(boolean exclusive, boolean persistent) {

	}

}
