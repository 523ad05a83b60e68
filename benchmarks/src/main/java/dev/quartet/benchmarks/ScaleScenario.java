package dev.quartet.benchmarks;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;

/**
 * Quartet's rate with large tables and with misleading statistics, against its normal
 * rate.
 */
final class ScaleScenario implements Scenario {

	private static final int RUNS = DrainScenario.RUNS;

	private static final int MANY = 1_000_000;

	/**
	 * Enough single runs for the driver and the server to have settled on their plans.
	 */
	private static final int BEFORE_BURST = 50;

	@Override
	public String heap() {
		return "256m";
	}

	@Override
	public void run(Bench bench) throws Exception {
		Bench.say("%n## Large and fresh tables, on one node with a %s heap", heap());
		DrainScenario.warmUp(bench, Contender.QUARTET_JOBS);
		Map<String, Callable<Drain>> cases = new LinkedHashMap<>();
		cases.put("100,000 due", () -> Drain.of(bench, Contender.QUARTET_JOBS, 1, RUNS));
		cases.put("100,000 due, tables never analysed", () -> afterBurst(bench, false));
		cases.put("100,000 due, tables last analysed when empty", () -> afterBurst(bench, true));
		Map<String, Samples> rates = new LinkedHashMap<>();
		for (Map.Entry<String, Callable<Drain>> turn : bench.alternating(List.copyOf(cases.entrySet()))) {
			record(rates, turn.getKey(), turn.getValue().call());
		}
		record(rates, "1,000,000 due", Drain.of(bench, Contender.QUARTET_JOBS, 1, MANY));
		record(rates, "100,000 due beside 1,000,000 future triggers and history rows", amongMany(bench));
		double normal = rates.values().iterator().next().median();
		Bench.say("%n| Tables | Runs/s, median (range) | x normal |%n|---|--:|--:|");
		rates.forEach((name, rate) -> Bench.say("| %s | %s | %.2f |", name, rate, rate.median() / normal));
	}

	private static void record(Map<String, Samples> rates, String name, Drain drain) {
		Bench.say("  %s: %,.0f runs/s", name, drain.rate());
		rates.computeIfAbsent(name, (key) -> new Samples()).add(drain.rate());
	}

	/**
	 * The node has planned its statements on empty tables, and no vacuum comes to help.
	 */
	private static Drain afterBurst(Bench bench, boolean analysed) throws Exception {
		try (Arena arena = bench.newArena(BEFORE_BURST + RUNS); QuartetCluster cluster = new QuartetCluster(arena, 1)) {
			for (String table : arena.sql()
				.queryForList("SELECT tablename FROM pg_tables WHERE schemaname = 'public'", String.class)) {
				arena.sql().execute("ALTER TABLE " + table + " SET (autovacuum_enabled = false)");
			}
			if (analysed) {
				arena.sql().execute("VACUUM ANALYZE");
			}
			cluster.start();
			for (int i = 0; i < BEFORE_BURST; i++) {
				cluster.jobs(0).enqueue(Payload.of(i)).completion().get(1, TimeUnit.MINUTES);
			}
			cluster.scheduler(0).standby();
			Drain.fill(cluster, BEFORE_BURST, BEFORE_BURST + RUNS);
			return Drain.measure(arena, cluster, false);
		}
	}

	private static Drain amongMany(Bench bench) throws Exception {
		try (Arena arena = bench.newArena(RUNS); Cluster cluster = new QuartetCluster(arena, 1)) {
			long now = System.currentTimeMillis();
			QuartzTables.addOneShots(arena.sql(), "future", "work", 0, MANY, now + Duration.ofDays(1).toMillis(),
					1_000_000);
			// Version 7 ids, as earlier runs would have had.
			arena.sql()
				.update("""
						INSERT INTO qrtz_history (sched_name, run_id, attempt, is_last, job_name, job_group, instance_name, outcome,
						    scheduled_at, started_at, ended_at)
						SELECT ?, (lpad(to_hex(t), 12, '0') || '70008' || left(md5(t::text), 15))::uuid, 1, true, 'work', 'DEFAULT',
						    'earlier', 'SUCCEEDED', t, t, t
						FROM generate_series(?::bigint, ?, 100) t""",
						QuartzTables.SCHEDULER, now - MANY * 100L, now - 1);
			Drain.fill(cluster, 0, RUNS);
			arena.sql().execute("VACUUM ANALYZE");
			return Drain.measure(arena, cluster, false);
		}
	}

}
