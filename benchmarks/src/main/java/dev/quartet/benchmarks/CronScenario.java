package dev.quartet.benchmarks;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

import org.springframework.util.Assert;

/**
 * 10,000 plain cron jobs fall due in the same second, on three nodes.
 */
final class CronScenario implements Scenario {

	private static final int JOBS = 10_000;

	private static final int NODES = 3;

	private static final Duration LEAD = Duration.ofSeconds(3);

	private static final Duration LIMIT = Duration.ofSeconds(10);

	@Override
	public void run(Bench bench) throws Exception {
		Bench.say("%n## %,d cron jobs due in the same second, on %d nodes", JOBS, NODES);
		Drain.of(bench, Contender.QUARTET_TRIGGERS, NODES, DrainScenario.RUNS);
		lastStartMillis(bench, Contender.QUARTET_TRIGGERS);
		Map<Contender, Samples> delays = new EnumMap<>(Contender.class);
		for (Contender contender : bench.alternating(List.of(Contender.QUARTET_TRIGGERS, Contender.QUARTZ_TUNED))) {
			double millis = lastStartMillis(bench, contender);
			Bench.say("  %s: %,.0f ms", contender.label(), millis);
			delays.computeIfAbsent(contender, (key) -> new Samples()).add(millis);
		}
		double quartz = Objects.requireNonNull(delays.get(Contender.QUARTZ_TUNED)).median();
		Bench.say("%n| System | Last start, ms after the second, median (range) | x sooner |%n|---|--:|--:|");
		delays.forEach((contender, delay) -> Bench.say("| %s | %s | %.1f |", contender.label(), delay,
				quartz / delay.median()));
	}

	/** Past the limit, the time is worked out from the rate so far. */
	private static double lastStartMillis(Bench bench, Contender contender) throws Exception {
		try (Arena arena = bench.newArena(JOBS); Cluster cluster = contender.open(arena, NODES)) {
			Instant due = Instant.now().plus(LEAD).truncatedTo(ChronoUnit.SECONDS);
			QuartzTables.addCronJobs(arena.sql(), JOBS, due);
			arena.sql().execute("ANALYZE");
			cluster.start();
			long dueNanos = System.nanoTime() + Duration.between(Instant.now(), due).toNanos();
			Assert.state(dueNanos > System.nanoTime(), "The set-up took until after the due second");
			Ledger ledger = arena.ledger();
			if (ledger.await(JOBS, LEAD.plus(LIMIT))) {
				ledger.checkOnce(JOBS);
			}
			return (ledger.lastStartNanos() - dueNanos) / 1e6 * JOBS / ledger.total();
		}
	}

}
