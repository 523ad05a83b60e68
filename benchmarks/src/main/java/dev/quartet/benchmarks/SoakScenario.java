package dev.quartet.benchmarks;

import java.lang.management.ManagementFactory;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Ten minutes of enqueueing and running at half the peak drain rate, on one node. History
 * is kept for one minute, and a transaction stays open from the second to the sixth.
 */
final class SoakScenario implements Scenario {

	private static final int MINUTES = 10;

	private static final int FIRST_HELD = 2;

	private static final int LAST_HELD = 6;

	private static final long CALL_MILLIS = 50;

	private static final String SIZES = """
			SELECT coalesce(sum(%s(oid)), 0) / 1024 / 1024 FROM pg_class
			WHERE relkind = 'r' AND relname LIKE 'qrtz%%' AND (relname = 'qrtz_history') = %b""";

	@Override
	public String heap() {
		return "256m";
	}

	@Override
	public void run(Bench bench) throws Exception {
		Drain.warmUp(bench);
		Samples peak = new Samples();
		for (int round = 0; round < bench.options().number("rounds"); round++) {
			peak.add(Drain.plain(bench).value());
		}
		Duration minute = bench.scaled(Duration.ofMinutes(1));
		int calls = (int) (minute.toMillis() / CALL_MILLIS);
		int perCall = (int) Math.ceil(peak.median() / 2 * CALL_MILLIS / 1_000);
		Table.head(
				"%d minutes at %s runs/s, half of a peak of %s".formatted(MINUTES,
						Table.format(perCall * 1_000L / CALL_MILLIS), peak),
				List.of("Minute", "Transaction", "Runs/s", "Backlog", "Late enqueues", "Pruned so far",
						"Queue tables, MB", "Their indexes, MB", "History, MB", "Its indexes, MB", "Live heap, MB"));
		try (Arena arena = bench.newArena(perCall * calls * MINUTES);
				Cluster cluster = new QuartetCluster(arena, 1,
						(node) -> node
							.properties("quartet.history.keep-successes=" + Math.max(minute.toSeconds(), 1) + "s"));
				Connection held = arena.database().dataSource().getConnection()) {
			cluster.start();
			long start = System.nanoTime();
			long begun = start;
			int before = 0;
			for (int number = 1; number <= MINUTES; number++) {
				boolean open = number >= FIRST_HELD && number <= LAST_HELD;
				hold(held, open);

				for (int call = (number - 1) * calls; call < number * calls; call++) {
					cluster.enqueueAll(call * perCall, (call + 1) * perCall);
					TimeUnit.NANOSECONDS.sleep(start + (call + 1) * CALL_MILLIS * 1_000_000 - System.nanoTime());
				}
				int ran = arena.ledger().total();
				long now = System.nanoTime();
				// A producer that falls behind would otherwise hide a backlog.
				long late = ((now - start) / 1_000_000 / CALL_MILLIS - (long) number * calls) * perCall;
				report(arena, List.of(number, open ? "open" : "", Result.rate(ran - before, now - begun).value(),
						number * calls * perCall - ran, late));
				begun = now;
				before = ran;
			}
			Drain.awaitEnd(arena, cluster);
		}
	}

	/** A transaction with an id keeps vacuum from clearing any later dead row. */
	private static void hold(Connection connection, boolean open) throws SQLException {
		connection.setAutoCommit(!open);
		try (Statement statement = connection.createStatement()) {
			statement.execute("SELECT txid_current()");
		}
	}

	private static void report(Arena arena, List<Object> first) {
		List<Object> cells = new ArrayList<>(first);
		cells.add(arena.number("SELECT n_tup_del FROM pg_stat_user_tables WHERE relname = 'qrtz_history'"));
		for (boolean history : List.of(false, true)) {
			cells.add(arena.number(SIZES.formatted("pg_table_size", history)));
			cells.add(arena.number(SIZES.formatted("pg_indexes_size", history)));
		}
		System.gc();
		cells.add(ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() / 1024 / 1024);
		Table.row(cells);
	}

}
