package dev.quartet.benchmarks;

import java.time.Duration;

import dev.quartet.Jobs;

import org.springframework.util.Assert;

/**
 * What an idle node costs, and how soon it starts a run that another node has committed.
 */
final class IdleScenario implements Scenario {

	private static final Duration IDLE_TIME = Duration.ofSeconds(30);

	private static final int WARM_UP = 100;

	private static final int SAMPLES = 300;

	/** Long enough for both nodes to have gone back to waiting. */
	private static final long PAUSE_MILLIS = 30;

	@Override
	public void run(Bench bench) throws Exception {
		Bench.say("%n## An idle node");
		try (Arena arena = bench.newArena(WARM_UP + SAMPLES); QuartetCluster worker = new QuartetCluster(arena, 1)) {
			worker.start();
			Thread.sleep(2_000);
			arena.resetStatements();
			Thread.sleep(IDLE_TIME.toMillis());
			Bench.say("Statements a second, over %d s: %.2f", IDLE_TIME.toSeconds(),
					(double) arena.statements() / IDLE_TIME.toSeconds());
			try (QuartetCluster producer = new QuartetCluster(arena, 1)) {
				measureWakeUps(arena, producer.jobs(0));
			}
		}
	}

	private static void measureWakeUps(Arena arena, Jobs jobs) throws InterruptedException {
		arena.sql().execute("CREATE TABLE bench.probe (n integer)");
		Samples wakeUps = new Samples();
		Samples inserts = new Samples();
		for (int i = 0; i < WARM_UP + SAMPLES; i++) {
			long before = System.nanoTime();
			arena.sql().update("INSERT INTO bench.probe VALUES (?)", i);
			long inserted = System.nanoTime();
			jobs.enqueue(Payload.of(i));
			long committed = System.nanoTime();
			Assert.state(arena.ledger().await(i + 1, Duration.ofMinutes(1)), "The run did not start");
			if (i >= WARM_UP) {
				inserts.add((inserted - before) / 1e6);
				wakeUps.add((arena.ledger().lastStartNanos() - committed) / 1e6);
			}
			Thread.sleep(PAUSE_MILLIS);
		}
		arena.ledger().checkOnce(WARM_UP + SAMPLES);
		Bench.say("From commit on one node to start on another, %d runs: median %.1f ms, p99 %.1f ms", SAMPLES,
				wakeUps.median(), wakeUps.percentile(0.99));
		Bench.say("One committed single-row insert: median %.2f ms", inserts.median());
	}

}
