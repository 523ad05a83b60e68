package dev.quartet.benchmarks;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

import dev.quartet.JobContext;
import dev.quartet.Overlap;
import dev.quartet.QuartzJob;

/**
 * The jobs of {@link BacklogScenario}, with what they have measured.
 */
final class BacklogJobs implements AutoCloseable {

	/** The cron's scheduled times, with the milliseconds by which each started late. */
	final Map<Instant, Double> lateness = new ConcurrentHashMap<>();

	final AtomicInteger bulkStarts = new AtomicInteger();

	/** For each run of the other job, how many bulk runs had started before it. */
	final BlockingQueue<Integer> otherStarts = new LinkedBlockingQueue<>();

	final AtomicInteger serialStarts = new AtomicInteger();

	final AtomicLong bulkNanos = new AtomicLong();

	final AtomicLong otherNanos = new AtomicLong();

	private final CountDownLatch closed = new CountDownLatch(1);

	/** The scenario switches its schedule on. */
	@QuartzJob(name = "tick", cron = QuartzJob.DISABLED)
	void tick(JobContext run) {
		lateness.put(run.scheduledAt(), Duration.between(run.scheduledAt(), Instant.now()).toNanos() / 1e6);
	}

	@QuartzJob(name = "bulk")
	void bulk(Bulk work) throws InterruptedException {
		bulkStarts.incrementAndGet();
		bulkNanos.addAndGet(take(work.millis()));
	}

	@QuartzJob(name = "other")
	void other(Other work) throws InterruptedException {
		otherStarts.add(bulkStarts.get());
		otherNanos.addAndGet(take(work.millis()));
	}

	@QuartzJob(name = "serial", overlap = Overlap.FORBID)
	void serial(Serial work) throws InterruptedException {
		serialStarts.incrementAndGet();
		take(work.millis());
	}

	/** Ends the runs that are still going on. */
	@Override
	public void close() {
		closed.countDown();
	}

	private long take(long millis) throws InterruptedException {
		long start = System.nanoTime();
		return closed.await(millis, TimeUnit.MILLISECONDS) ? 0 : System.nanoTime() - start;
	}

	record Bulk(long millis) {
	}

	record Other(long millis) {
	}

	record Serial(long millis) {
	}

}
