package dev.quartet.backlog;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;

import dev.quartet.Overlap;
import dev.quartet.QuartzJob;
import org.quartz.Job;
import org.quartz.JobExecutionContext;
import org.quartz.JobExecutionException;

/** Jobs that note their starts. A held run keeps its thread until the test ends it. */
class Work {

	/** Longer than a run may take to be prefetched. */
	private static final long HELD_MILLIS = 30;

	private final List<String> starts = new ArrayList<>();

	private final Map<String, CountDownLatch> ends = new ConcurrentHashMap<>();

	private final Map<String, AtomicInteger> counts = new ConcurrentHashMap<>();

	private volatile boolean holding = true;

	@QuartzJob(name = "a")
	void a(A run) throws InterruptedException {
		hold("a", run.number());
	}

	@QuartzJob(name = "b")
	void b(B run) throws InterruptedException {
		hold("b", run.number());
	}

	@QuartzJob(name = "c")
	void c(C run) throws InterruptedException {
		hold("c", run.number());
	}

	@QuartzJob(name = "large")
	void large(Large run) throws InterruptedException {
		hold("large", run.number());
	}

	@QuartzJob(name = "quick")
	void quick(Quick run) throws InterruptedException {
		if (run.millis() == Quick.HELD) {
			hold("quick", 0);
		}
		else {
			count("quick");
			Thread.sleep(run.millis());
		}
	}

	/** Only run 0 is held. */
	@QuartzJob(name = "alone", overlap = Overlap.FORBID)
	void alone(Alone run) throws InterruptedException {
		if (run.number() == 0) {
			hold("alone", 0);
		}
		else {
			count("alone");
		}
	}

	@QuartzJob(name = "tick")
	void tick() {
		count("tick");
	}

	/** Returns how many runs of a job have started. */
	int started(String job) {
		return counter(job).get();
	}

	/** Returns the held runs in the order of their starts, such as "a0". */
	List<String> starts() {
		synchronized (starts) {
			return List.copyOf(starts);
		}
	}

	void end(String run) {
		endOf(run).countDown();
	}

	/** Ends the held runs, and holds no more. */
	void endAll() {
		holding = false;
		ends.values().forEach(CountDownLatch::countDown);
	}

	void count(String job) {
		counter(job).incrementAndGet();
	}

	private void hold(String job, int number) throws InterruptedException {
		CountDownLatch end = endOf(job + number);
		synchronized (starts) {
			starts.add(job + number);
			count(job);
		}
		Thread.sleep(HELD_MILLIS);
		if (holding) {
			end.await();
		}
	}

	private AtomicInteger counter(String job) {
		return counts.computeIfAbsent(job, (key) -> new AtomicInteger());
	}

	private CountDownLatch endOf(String run) {
		return ends.computeIfAbsent(run, (key) -> new CountDownLatch(1));
	}

	record A(int number) {
	}

	record B(int number) {
	}

	record C(int number) {
	}

	record Large(int number, String text) {
	}

	record Quick(int millis) {

		static final int HELD = -1;

	}

	record Alone(int number) {
	}

	/** A held plain job, whose triggers are named by number. */
	record OneShot(Work work) implements Job {

		@Override
		public void execute(JobExecutionContext context) throws JobExecutionException {
			try {
				work.hold("shot", Integer.parseInt(context.getTrigger().getKey().getName()));
			}
			catch (InterruptedException ex) {
				throw new JobExecutionException(ex);
			}
		}

	}

	record PlainTick(Work work) implements Job {

		@Override
		public void execute(JobExecutionContext context) {
			work.count("plain");
		}

	}

}
