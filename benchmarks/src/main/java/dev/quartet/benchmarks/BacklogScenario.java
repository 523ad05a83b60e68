package dev.quartet.benchmarks;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

import dev.quartet.benchmarks.BacklogJobs.Bulk;
import dev.quartet.benchmarks.BacklogJobs.Other;
import dev.quartet.benchmarks.BacklogJobs.Serial;
import org.quartz.JobKey;

import org.springframework.context.support.GenericApplicationContext;

/**
 * What a backlog does to schedules, to other jobs and to claims, on one node.
 */
final class BacklogScenario implements Scenario {

	private static final int MANY = 1_000_000;

	private static final int TICKS = 60;

	private static final int OTHER_RUNS = 20;

	private static final int SERIAL_RUNS = 1_000;

	private static final long TEN_MINUTES = Duration.ofMinutes(10).toMillis();

	private static final Duration SHARE_TIME = Duration.ofSeconds(20);

	private static final String CRON = "quartet.jobs.tick.cron=* * * * * *";

	@Override
	public void run(Bench bench) throws Exception {
		Bench.say("%n## Backlogs, on one node with %d threads", Arena.THREADS);
		DrainScenario.warmUp(bench, Contender.QUARTET_JOBS);
		drains(bench);
		serialQueues(bench);
		shares(bench);
		Bench.say("%n| A 1 s cron | Times missed of %d | Median lateness, ms | p99, ms |%n|---|--:|--:|--:|", TICKS);
		cron(bench, "on an idle node", 0, 0);
		cron(bench, "beside 1,000,000 runs of 200 ms", MANY, 200);
		cron(bench, "beside 1,000,000 runs of ten minutes", MANY, TEN_MINUTES);
	}

	private static void drains(Bench bench) throws Exception {
		Samples normal = new Samples();
		Samples beside = new Samples();
		for (boolean held : bench.alternating(List.of(false, true))) {
			try (Trial trial = new Trial(bench, DrainScenario.RUNS, "quartet.jobs.other.enabled=false")) {
				// A third each: no node runs the job, it is paused, and it must not
				// overlap.
				trial.enqueue(held ? MANY / 3 : 0, new Other(0));
				trial.enqueue(held ? MANY / 3 : 0, new Bulk(0));
				trial.cluster.scheduler(0).pauseJob(new JobKey("bulk"));
				trial.enqueue(held ? MANY / 3 + 1 : 1, new Serial(TEN_MINUTES));
				Drain.fill(trial.cluster, 0, DrainScenario.RUNS);
				trial.arena.sql().execute("ANALYZE");
				(held ? beside : normal).add(Drain.measure(trial.arena, trial.cluster, false).rate());
			}
		}
		Bench.say("A drain alone: %s runs/s. Beside 1,000,000 runs that can't start: %s, %.2f times that", normal,
				beside, beside.median() / normal.median());
	}

	private static void serialQueues(Bench bench) throws Exception {
		Samples few = new Samples();
		Samples many = new Samples();
		serialRate(bench, SERIAL_RUNS);
		for (int queued : bench.alternating(List.of(SERIAL_RUNS, 100_000))) {
			((queued == SERIAL_RUNS) ? few : many).add(serialRate(bench, queued));
		}
		Bench.say("A no-overlap job with 1,000 queued: %s runs/s. With 100,000: %s, %.2f times that", few, many,
				many.median() / few.median());
	}

	private static double serialRate(Bench bench, int queued) throws Exception {
		try (Trial trial = new Trial(bench, 0)) {
			trial.enqueue(queued, new Serial(0));
			long start = System.nanoTime();
			trial.cluster.start();
			await(() -> trial.jobs.serialStarts.get() >= SERIAL_RUNS);
			return SERIAL_RUNS / ((System.nanoTime() - start) / 1e9);
		}
	}

	private static void shares(Bench bench) throws Exception {
		try (Trial trial = new Trial(bench, 0)) {
			trial.enqueue(100_000, new Bulk(10));
			trial.enqueue(100_000, new Other(1_000));
			trial.cluster.start();
			Thread.sleep(SHARE_TIME.toMillis());
			double quick = (double) trial.jobs.bulkNanos.get();
			double all = quick + (double) trial.jobs.otherNanos.get();
			Bench.say("Jobs of 10 ms and of 1 s: %.0f%% and %.0f%% of the thread time, with the threads %.0f%% busy",
					100 * quick / all, 100 * (all - quick) / all,
					100 * all / Arena.THREADS / (double) SHARE_TIME.toNanos());
		}
	}

	private static void cron(Bench bench, String name, int queued, long millis) throws Exception {
		try (Trial trial = new Trial(bench, 0, CRON)) {
			trial.enqueue(queued, new Bulk(millis));
			trial.cluster.start();
			// Times that passed before the start are not the backlog's doing.
			Instant first = Instant.now().truncatedTo(ChronoUnit.SECONDS).plusSeconds(2);
			Thread.sleep(Duration.between(Instant.now(), first.plusSeconds(TICKS)).toMillis());
			Samples lateness = new Samples();
			List<Double> started = IntStream.range(0, TICKS)
				.mapToObj((tick) -> trial.jobs.lateness.get(first.plusSeconds(tick)))
				.filter(Objects::nonNull)
				.toList();
			started.forEach(lateness::add);
			Bench.say("| %s | %d | %.1f | %.1f |", name, TICKS - started.size(), lateness.median(),
					lateness.percentile(0.99));
			if (queued > 0 && millis < TEN_MINUTES) {
				otherJob(trial);
			}
		}
	}

	private static void otherJob(Trial trial) throws InterruptedException {
		Samples waits = new Samples();
		Samples overtaken = new Samples();
		for (int i = 0; i < OTHER_RUNS; i++) {
			// Out of step with the runs of the backlog.
			Thread.sleep(330);
			trial.cluster.jobs(0).enqueue(new Other(0));
			long committed = System.nanoTime();
			int before = trial.jobs.bulkStarts.get();
			overtaken.add(Math.max(trial.jobs.otherStarts.take() - before, 0));
			waits.add((System.nanoTime() - committed) / 1e6);
		}
		Bench.say("  One run of another job: started after %s ms, and after %s runs of the backlog", waits, overtaken);
	}

	private static void await(BooleanSupplier condition) throws InterruptedException {
		while (!condition.getAsBoolean()) {
			Thread.sleep(2);
		}
	}

	/** A node with {@link BacklogJobs}, on a fresh database. */
	private static final class Trial implements AutoCloseable {

		final BacklogJobs jobs = new BacklogJobs();

		final Arena arena;

		final QuartetCluster cluster;

		Trial(Bench bench, int runs, String... properties) {
			this.arena = bench.newArena(runs);
			this.cluster = new QuartetCluster(arena, 1, (node) -> node.properties(properties)
				.initializers(
						(GenericApplicationContext context) -> context.registerBean(BacklogJobs.class, () -> jobs)));
		}

		void enqueue(int count, Object payload) {
			cluster.jobs(0).enqueueAll(Collections.nCopies(count, payload));
		}

		@Override
		public void close() {
			jobs.close();
			cluster.close();
			arena.close();
		}

	}

}
