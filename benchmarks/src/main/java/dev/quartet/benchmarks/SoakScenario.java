package dev.quartet.benchmarks;

import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * Ten minutes of enqueueing and running at half the peak drain rate, on one node.
 */
final class SoakScenario implements Scenario {

	private static final int MINUTES = 10;

	private static final int CALLS_A_SECOND = 20;

	private static final String SIZES = """
			SELECT coalesce(sum(%s(oid)), 0) / 1024 / 1024 FROM pg_class
			WHERE relkind = 'r' AND relname LIKE 'qrtz%%' AND (relname = 'qrtz_history') = %b""";

	@Override
	public String heap() {
		return "256m";
	}

	@Override
	public void run(Bench bench) throws Exception {
		DrainScenario.warmUp(bench, Contender.QUARTET_JOBS);
		double peak = Drain.of(bench, Contender.QUARTET_JOBS, 1, DrainScenario.RUNS).rate();
		int perCall = (int) (peak / 2 / CALLS_A_SECOND);
		int runs = perCall * CALLS_A_SECOND * 60 * MINUTES;
		Bench.say("%n## %d minutes at %,d runs/s, half of a peak of %,.0f", MINUTES, perCall * CALLS_A_SECOND, peak);
		Bench.say(
				"%n| Minute | Runs/s | Backlog | Queue tables, MB | Their indexes, MB | History, MB | Its indexes, MB | Live heap, MB |"
						+ "%n|--:|--:|--:|--:|--:|--:|--:|--:|");
		try (Arena arena = bench.newArena(runs); QuartetCluster cluster = new QuartetCluster(arena, 1)) {
			cluster.start();
			long start = System.nanoTime();
			long minuteStart = start;
			int ranBefore = 0;
			for (int call = 1; call * perCall <= runs; call++) {
				cluster.enqueueAll((call - 1) * perCall, call * perCall);
				TimeUnit.NANOSECONDS.sleep(start + call * 1_000_000_000L / CALLS_A_SECOND - System.nanoTime());
				if (call % (CALLS_A_SECOND * 60) == 0) {
					int ran = arena.ledger().total();
					long now = System.nanoTime();
					report(arena, call / (CALLS_A_SECOND * 60), (ran - ranBefore) / ((now - minuteStart) / 1e9),
							call * perCall - ran);
					ranBefore = ran;
					minuteStart = now;
				}
			}
			arena.ledger().await(runs, Duration.ofMinutes(MINUTES));
			arena.ledger().checkOnce(runs);
		}
	}

	private static void report(Arena arena, int minute, double rate, int backlog) {
		System.gc();
		long heap = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() / 1024 / 1024;
		Bench.say("| %d | %,.0f | %,d | %,d | %,d | %,d | %,d | %d |", minute, rate, backlog,
				arena.number(SIZES.formatted("pg_table_size", false)),
				arena.number(SIZES.formatted("pg_indexes_size", false)),
				arena.number(SIZES.formatted("pg_table_size", true)),
				arena.number(SIZES.formatted("pg_indexes_size", true)), heap);
	}

}
