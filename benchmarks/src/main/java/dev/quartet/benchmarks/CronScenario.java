package dev.quartet.benchmarks;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

import org.springframework.util.Assert;

/**
 * 10,000 crons fall due in the same second. They are timed from then until all are stored
 * with their next time.
 */
final class CronScenario implements Scenario {

	private static final int CRONS = 10_000;

	private static final Duration LEAD = Duration.ofSeconds(4);

	private static final Duration SLOW_LIMIT = Duration.ofSeconds(10);

	@Override
	public void run(Bench bench) throws Exception {
		List<Contender> contenders = new ArrayList<>(List.of(Contender.RECOVERABLE, Contender.TRIGGERS));
		contenders.addAll(DbSchedulerCluster.contenders(bench.options(), Product.POSTGRESQL));
		contenders.add(Contender.QUARTZ_TUNED);
		for (int nodes : bench.nodes(1, 3)) {
			bench.compare("%,d crons due in one second, on %s", bench.scaled(CRONS), DrainScenario.nodesInWords(nodes))
				.addAll("Crons", contenders, (contender) -> fire(bench, contender, nodes))
				.against(Contender.DB_SCHEDULER)
				.run();
		}
	}

	/** A slow system's last start is worked out from its rate until the limit. */
	private static Result fire(Bench bench, Contender contender, int nodes) throws Exception {
		try (Arena arena = bench.newArena(bench.scaled(CRONS)); Cluster cluster = contender.open(arena, nodes)) {
			Instant due = Instant.now().plus(LEAD).truncatedTo(ChronoUnit.SECONDS);
			cluster.addCrons(due);
			arena.analyse();
			cluster.start();
			long start = System.nanoTime() + Duration.between(Instant.now(), due).toNanos();
			Assert.state(start > System.nanoTime(), "The set-up took until after the due second");
			TimeUnit.NANOSECONDS.sleep(start - System.nanoTime() - 20_000_000);
			arena.resetStatements();
			Ledger ledger = arena.ledger();
			boolean stopped = contender.slow() && ledger.await(1, Drain.LIMIT)
					&& !ledger.await(ledger.size(), bench.scaled(SLOW_LIMIT));
			long end = stopped ? System.nanoTime() : Drain.awaitEnd(arena, cluster);
			return arena.result(ledger.total(), end - start)
				.with("Last start, ms", (ledger.lastStartNanos() - start) / 1e6 * ledger.size() / ledger.total());
		}
	}

}
