package dev.quartet.benchmarks;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

import org.quartz.JobKey;
import org.quartz.SchedulerException;

import org.springframework.util.Assert;

/**
 * Fifty nodes against three, in the same three JVMs: idle, under a trickle and draining.
 * One more node, which does not fire, enqueues and is counted with them.
 */
final class ManyNodesScenario implements Scenario {

	private static final int JVMS = 3;

	private static final int RUNS = 300_000;

	private static final int TRICKLE_A_SECOND = 100;

	private static final Duration TIME = Duration.ofSeconds(10);

	private static final String CONNECTIONS = """
			SELECT count(*) FROM pg_stat_activity
			WHERE datname = current_database() AND backend_type = 'client backend' AND pid <> pg_backend_pid()""";

	@Override
	public void run(Bench bench) throws Exception {
		List<Integer> counts = bench.nodes(3, 50);
		Comparison drain = bench.compare("Draining %,d runs", bench.scaled(RUNS));
		Comparison trickle = bench.compare("A trickle of %d runs a second, and idling", TRICKLE_A_SECOND);
		for (int nodes : counts) {
			drain.add(DrainScenario.nodesInWords(nodes), () -> drain(bench, nodes), () -> warmUp(bench));
			trickle.add(DrainScenario.nodesInWords(nodes), () -> trickle(bench, nodes), () -> warmUp(bench));
		}
		drain.against(DrainScenario.nodesInWords(counts.get(0))).run();
		trickle.run();
	}

	/** The JVMs share the processor for their compilers. */
	private static void warmUp(Bench bench) throws Exception {
		for (int jvm = 0; jvm < JVMS; jvm++) {
			bench.warmUp("JVM " + jvm, () -> drain(bench, JVMS));
		}
	}

	/**
	 * Drains twice. In the first, each connection still has to load the tables'
	 * definitions and plan its statements.
	 */
	private static Result drain(Bench bench, int nodes) throws Exception {
		int runs = bench.scaled(RUNS);
		try (Arena arena = bench.newArena(2 * runs); Hosted cluster = new Hosted(arena, nodes)) {
			cluster.hold(arena, 0, runs);
			Result first = Drain.measure(arena, cluster, runs);
			cluster.hold(arena, runs, 2 * runs);
			return Drain.measure(arena, cluster)
				.with("In the first drain", first.value())
				.with("Connections after it", (double) arena.number(CONNECTIONS));
		}
	}

	private static Result trickle(Bench bench, int nodes) throws Exception {
		long millis = bench.scaled(TIME).toMillis();
		int runs = (int) (millis * TRICKLE_A_SECOND / 1_000);
		try (Arena arena = bench.newArena(runs); Hosted cluster = new Hosted(arena, nodes)) {
			// They are still taking note of one another.
			Thread.sleep(millis / 3);
			arena.resetStatements();
			Thread.sleep(millis);
			double idle = arena.statements() / (millis / 1e3) / nodes;
			long idleConnections = arena.number(CONNECTIONS);
			return Result.of(millis / 1e3, "Statements a run", statementsOfTrickle(arena, cluster, runs))
				.with("Connections", (double) arena.number(CONNECTIONS))
				.with("Idle: statements a second of a node", idle)
				.with("Idle: connections", (double) idleConnections);
		}
	}

	private static double statementsOfTrickle(Arena arena, Cluster cluster, int runs) throws Exception {
		arena.resetStatements();
		long start = System.nanoTime();
		for (int i = 0; i < runs; i++) {
			TimeUnit.NANOSECONDS.sleep(start + i * 1_000_000_000L / TRICKLE_A_SECOND - System.nanoTime());
			cluster.enqueue(i);
		}
		Assert.state(arena.ledger().await(runs, Drain.LIMIT), "The trickle has not run");
		Drain.awaitCompletions(cluster);
		return (double) arena.statements() / runs;
	}

	/** Nodes in other JVMs, which are already firing. A drain starts with a resume. */
	private static final class Hosted extends QuartetCluster {

		static final JobKey JOB = new JobKey("work");

		private final List<WorkerProcess> hosts;

		Hosted(Arena arena, int nodes) throws IOException {
			super(arena, 1);
			Options options = arena.bench().options();
			List<String> jvm = new ArrayList<>(List.of("-Xmx1g"));
			jvm.addAll(options.all("jvm"));
			this.hosts = arena.bench().workers(Benchmarks.java(jvm, NodeHost.class), JVMS);
			IntStream.range(0, JVMS)
				.parallel()
				.forEach((i) -> hosts.get(i)
					.open(arena, new NodeHost.Settings((nodes + i) / JVMS, options.properties())));
			WorkerProcess.start(hosts);
		}

		/** Queues runs behind a pause. */
		void hold(Arena arena, int from, int to) throws Exception {
			scheduler(0).pauseJob(JOB);
			Drain.fill(this, from, to);
			arena.vacuum();
		}

		@Override
		public void start() throws SchedulerException {
			scheduler(0).resumeJob(JOB);
		}

		@Override
		public void collect() {
			hosts.forEach(WorkerProcess::collect);
		}

		@Override
		public void close() {
			hosts.forEach(WorkerProcess::closeNodes);
			super.close();
		}

	}

}
