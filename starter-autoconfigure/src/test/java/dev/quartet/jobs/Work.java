package dev.quartet.jobs;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

import dev.quartet.JobContext;
import dev.quartet.Overlap;
import dev.quartet.QuartzJob;
import org.quartz.DisallowConcurrentExecution;
import org.quartz.Job;
import org.quartz.JobExecutionContext;
import org.quartz.JobExecutionException;
import org.slf4j.MDC;

/** The jobs that {@link JobsContract} hands work to. */
class Work {

	final AtomicInteger counted = new AtomicInteger();

	final List<Integer> turns = Collections.synchronizedList(new ArrayList<>());

	final List<String> ranked = Collections.synchronizedList(new ArrayList<>());

	/** A failing attempt of the job "ranked" ends only once this is complete. */
	volatile CompletableFuture<Void> failureGate = CompletableFuture.completedFuture(null);

	final AtomicInteger stubbornAtOnce = new AtomicInteger();

	final AtomicInteger mostStubbornAtOnce = new AtomicInteger();

	@QuartzJob(name = "sum")
	int sum(Sum sum) {
		return sum.a() + sum.b();
	}

	@QuartzJob(name = "count")
	void count(Count count) {
		counted.incrementAndGet();
	}

	@QuartzJob(name = "turn", overlap = Overlap.FORBID)
	void turn(Turn turn) {
		turns.add(turn.number());
	}

	@QuartzJob(name = "ranked", overlap = Overlap.FORBID, retries = 1, backoff = "1ms")
	void ranked(Ranked run, JobContext context) {
		ranked.add(run.name());
		if (context.attempt() <= run.failures()) {
			failureGate.join();
			throw new IllegalStateException("Not yet");
		}
	}

	@QuartzJob(name = "echo")
	String echo(Words words) {
		return words.text().repeat(words.times());
	}

	@QuartzJob(name = "flaky", backoff = "40ms")
	String flaky(Flaky flaky, JobContext context) throws IOException {
		if (context.attempt() <= flaky.failures()) {
			throw new IOException("Attempt " + context.attempt() + " broke");
		}
		return flaky.answer();
	}

	@QuartzJob(name = "patient", backoff = "1h")
	void patient(Doomed doomed) {
		throw new IllegalStateException("Doomed");
	}

	@QuartzJob(name = "sleep")
	void sleep(Nap nap, JobContext context) throws InterruptedException {
		context.progress(40, "Asleep");
		Thread.sleep(600_000);
	}

	@QuartzJob(name = "stubborn", timeout = "50ms", retries = 1, backoff = "1ms")
	void stubborn(JobContext context) {
		mostStubbornAtOnce.accumulateAndGet(stubbornAtOnce.incrementAndGet(), Math::max);
		while (!context.isCancelled()) {
			LockSupport.parkNanos(1_000_000);
		}
		long until = System.nanoTime() + Duration.ofMillis(200).toNanos();
		while (System.nanoTime() < until) {
			Thread.interrupted();
			LockSupport.parkNanos(1_000_000);
		}
		stubbornAtOnce.decrementAndGet();
	}

	@QuartzJob(name = "context")
	Seen context(JobContext context) {
		return new Seen(context.runId(), context.job(), context.attempt(), MDC.get("runId"), MDC.get("job"));
	}

	@QuartzJob(name = "later")
	CompletableFuture<String> later() {
		return CompletableFuture.supplyAsync(() -> "done",
				CompletableFuture.delayedExecutor(20, TimeUnit.MILLISECONDS));
	}

	@QuartzJob(name = "shape")
	void shape(Shape shape) {
	}

	@QuartzJob(name = "loop")
	void loop(Loop loop) {
	}

	record Sum(int a, int b) {
	}

	record Count(int number) {
	}

	record Turn(int number) {
	}

	record Ranked(String name, int failures) {
	}

	record Words(String text, int times) {
	}

	record Flaky(int failures, String answer) {
	}

	record Doomed() {
	}

	record Nap() {
	}

	record Seen(String runId, String job, int attempt, String loggedRunId, String loggedJob) {
	}

	interface Shape {

	}

	record Square(int side) implements Shape {
	}

	static class Loop {

		final List<Loop> members = new ArrayList<>();

	}

	@DisallowConcurrentExecution
	public static class Unborn extends Broken {

		public Unborn() {
			throw new IllegalStateException("Not today");
		}

	}

	/** A job that knows nothing of Quartet. */
	public static class Broken implements Job {

		@Override
		public void execute(JobExecutionContext context) throws JobExecutionException {
			throw new JobExecutionException("Plainly broken");
		}

	}

}
