package dev.quartet.internal.execution;

import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;

import dev.quartet.internal.definition.MethodJob;
import org.quartz.JobDetail;

/**
 * A moving average of each job's run time on this node. It decides how many runs a claim
 * prefetches.
 */
public final class JobDurations {

	private static final int MAX_JOBS = 1_000;

	private final Map<String, Long> nanos = new ConcurrentHashMap<>();

	/** Returns the expected time of a run, or nothing if the job has not run here. */
	public OptionalLong expectedNanos(JobDetail job) {
		Long expected = nanos.get(nameOf(job));
		return (expected != null) ? OptionalLong.of(expected) : OptionalLong.empty();
	}

	void record(JobDetail job, long tookNanos) {
		if (nanos.size() > MAX_JOBS) {
			nanos.clear();
		}
		nanos.merge(nameOf(job), tookNanos, (average, latest) -> average + (latest - average) / 16);
	}

	/** Jobs that are created at run time have many keys and one class. */
	private static String nameOf(JobDetail job) {
		return (job.getJobClass() == MethodJob.class) ? job.getKey().getName() : job.getJobClass().getName();
	}

}
