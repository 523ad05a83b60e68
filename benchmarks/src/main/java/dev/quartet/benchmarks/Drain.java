package dev.quartet.benchmarks;

import java.time.Duration;

import org.springframework.util.Assert;

/**
 * The outcome of letting a cluster work off a backlog.
 *
 * @param rate stored completions a second
 * @param statements statements a run
 */
record Drain(double rate, double statements) {

	private static final int CHUNK = 10_000;

	private static final Duration SLOW_LIMIT = Duration.ofSeconds(5);

	private static final Duration LIMIT = Duration.ofMinutes(10);

	static void fill(Cluster cluster, int from, int to) throws Exception {
		for (int next = from; next < to; next += CHUNK) {
			cluster.enqueueAll(next, Math.min(next + CHUNK, to));
		}
	}

	/** Fills a fresh database, gathers statistics and drains it. */
	static Drain of(Bench bench, Contender contender, int nodes, int runs) throws Exception {
		try (Arena arena = bench.newArena(runs); Cluster cluster = contender.open(arena, nodes)) {
			fill(cluster, 0, runs);
			arena.sql().execute("ANALYZE");
			return measure(arena, cluster, contender.isSlow());
		}
	}

	/**
	 * Starts the cluster and times it until every completion is stored. A slow one is
	 * timed for a fixed span from its first run, so that its start-up does not count
	 * against it.
	 */
	static Drain measure(Arena arena, Cluster cluster, boolean slow) throws Exception {
		Ledger ledger = arena.ledger();
		int before = ledger.total();
		arena.resetStatements();
		long start = System.nanoTime();
		cluster.start();
		if (slow) {
			Assert.state(ledger.await(1, LIMIT), "Nothing has run");
			start = System.nanoTime();
		}
		boolean all = ledger.await(ledger.size(), slow ? SLOW_LIMIT : LIMIT);
		long completed = cluster.completed(ledger.size());
		while (all && completed < ledger.size() && System.nanoTime() - start < LIMIT.toNanos()) {
			completed = cluster.completed(ledger.size());
		}
		double seconds = (System.nanoTime() - start) / 1e9;
		Drain drain = new Drain((completed - before) / seconds, (double) arena.statements() / (completed - before));
		if (!slow) {
			ledger.checkOnce(ledger.size());
		}
		else if (ledger.duplicates() > 0) {
			Bench.say("  (%d runs started twice)", ledger.duplicates());
		}
		if (System.getenv("PROFILE") != null) {
			arena.printProfile((int) completed - before);
		}
		return drain;
	}

}
