package dev.quartet.internal.execution;

import java.time.Duration;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ToIntFunction;

import dev.quartet.internal.definition.MethodJob;
import org.quartz.JobDetail;
import org.quartz.JobKey;

/**
 * Moving averages of each job's run time on this node, and of the time that claims take.
 * They decide how many runs a claim prefetches.
 */
public final class JobDurations {

	private static final int MAX_JOBS = 1_000;

	private final Map<String, Long> nanos = new ConcurrentHashMap<>();

	private final AtomicLong markNanos = new AtomicLong();

	private final AtomicLong claimNanos = new AtomicLong();

	private final ToIntFunction<JobKey> maxRecoveries;

	public JobDurations(ToIntFunction<JobKey> maxRecoveries) {
		this.maxRecoveries = maxRecoveries;
	}

	/**
	 * Returns the expected time of a run, or nothing if the job has not run here. It also
	 * gives nothing for a job that relies on recoveries and has none, since a crash would
	 * lose its prefetched runs.
	 */
	public OptionalLong expectedNanos(JobDetail job) {
		if (job.requestsRecovery() && maxRecoveries.applyAsInt(job.getKey()) == 0) {
			return OptionalLong.empty();
		}
		Long expected = nanos.get(nameOf(job));
		return (expected != null) ? OptionalLong.of(expected) : OptionalLong.empty();
	}

	/** Returns how long a thread waits until a prefetched at-most-once run may start. */
	public long markNanos() {
		return markNanos.get();
	}

	public void recordMark(long tookNanos) {
		markNanos.accumulateAndGet(tookNanos, JobDurations::average);
	}

	/** Returns a moving average of the time from a look at the lanes to a run's start. */
	public Duration claimTime() {
		return Duration.ofNanos(claimNanos.get());
	}

	public void recordClaim(long tookNanos) {
		claimNanos.accumulateAndGet(tookNanos, (before, latest) -> before + (latest - before) / 4);
	}

	void record(JobDetail job, long tookNanos) {
		if (nanos.size() > MAX_JOBS) {
			nanos.clear();
		}
		nanos.merge(nameOf(job), tookNanos, JobDurations::average);
	}

	/** It falls faster after an outlier, such as a JVM's first run or a long GC pause. */
	private static long average(long before, long latest) {
		return before + (latest - before) / ((latest < before / 16) ? 4 : 16);
	}

	/** Jobs that are created at run time have many keys and one class. */
	private static String nameOf(JobDetail job) {
		return (job.getJobClass() == MethodJob.class) ? job.getKey().getName() : job.getJobClass().getName();
	}

}
