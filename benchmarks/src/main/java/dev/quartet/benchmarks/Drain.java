package dev.quartet.benchmarks;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

import org.springframework.util.Assert;

/**
 * Times a cluster that works off a backlog.
 */
final class Drain {

	static final int RUNS = 100_000;

	/** How long a trial may go without progress. */
	static final Duration LIMIT = Duration.ofMinutes(2);

	private static final int CHUNK = 5_000;

	private static final Duration SLOW_LIMIT = Duration.ofSeconds(5);

	private Drain() {
	}

	static void fill(Cluster cluster, int from, int to) throws Exception {
		for (int next = from; next < to; next += CHUNK) {
			cluster.enqueueAll(next, Math.min(next + CHUNK, to));
		}
	}

	/** Drains the usual number of runs through {@code Jobs}, on one node. */
	static Result plain(Bench bench) throws Exception {
		return of(bench, Contender.JOBS, Workload.of(bench.scaled(RUNS)), 1);
	}

	static void warmUp(Bench bench) throws Exception {
		bench.warmUp(Contender.JOBS.system(), () -> plain(bench));
	}

	/** Fills a fresh database, gathers statistics and drains it. */
	static Result of(Bench bench, Contender contender, Workload workload, int nodes) throws Exception {
		try (Arena arena = bench.newArena(workload); Cluster cluster = contender.open(arena, nodes)) {
			fill(cluster, 0, workload.runs());
			arena.analyse();
			return contender.slow() ? sample(arena, cluster) : measure(arena, cluster);
		}
	}

	/** Starts the cluster and times it until every completion is stored. */
	static Result measure(Arena arena, Cluster cluster) throws Exception {
		return measure(arena, cluster, arena.ledger().size());
	}

	/** The same until the ledger has this many runs. */
	static Result measure(Arena arena, Cluster cluster, int upTo) throws Exception {
		int runs = upTo - arena.ledger().total();
		arena.resetStatements();
		long start = System.nanoTime();
		cluster.start();
		return arena.result(runs, awaitEnd(arena, cluster, upTo) - start);
	}

	/** Returns when the last completion was stored, and checks the ledger. */
	static long awaitEnd(Arena arena, Cluster cluster) throws InterruptedException {
		return awaitEnd(arena, cluster, arena.ledger().size());
	}

	private static long awaitEnd(Arena arena, Cluster cluster, int upTo) throws InterruptedException {
		Ledger ledger = arena.ledger();
		for (int before = 0; !ledger.await(upTo, LIMIT); before = ledger.total()) {
			Assert.state(ledger.total() > before, "Only " + before + " runs have started");
		}
		long end = awaitCompletions(cluster);
		cluster.collect();
		ledger.checkOnce(upTo);
		return end;
	}

	/**
	 * Returns when the first query began that found nothing left. That one has to step
	 * over all dead rows, which is not the contender's time.
	 */
	static long awaitCompletions(Cluster cluster) throws InterruptedException {
		AtomicLong asked = new AtomicLong();
		Assert.state(await(() -> {
			asked.set(System.nanoTime());
			return !cluster.isCompleting();
		}, LIMIT), "Completions are missing");
		return asked.get();
	}

	/** Returns whether the condition came to hold in time. */
	static boolean await(BooleanSupplier condition, Duration limit) throws InterruptedException {
		long deadline = System.nanoTime() + limit.toNanos();
		while (!condition.getAsBoolean()) {
			if (System.nanoTime() > deadline) {
				return false;
			}
			Thread.sleep(2);
		}
		return true;
	}

	/**
	 * Counts the starts in a fixed span from the first, so that a slow system's start-up
	 * does not count against it.
	 */
	private static Result sample(Arena arena, Cluster cluster) throws Exception {
		Ledger ledger = arena.ledger();
		arena.resetStatements();
		cluster.start();
		Assert.state(ledger.await(1, LIMIT), "Nothing has run");
		long start = System.nanoTime();
		ledger.await(ledger.size(), arena.bench().scaled(SLOW_LIMIT));
		Result result = arena.result(ledger.total(), System.nanoTime() - start);
		if (ledger.duplicates() > 0) {
			Bench.say("    (%d runs started twice)", ledger.duplicates());
		}
		return result;
	}

}
