package dev.quartet.benchmarks;

import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

import dev.quartet.RunHandle;

import org.springframework.util.Assert;

/**
 * Steps beside DBOS, what exactly once costs, and large workflows, all in a small heap.
 */
final class WorkflowScenario implements Scenario {

	private static final int STEPS = 30_000;

	private static final int BOOKINGS = 20_000;

	private static final int SLEEPERS_A_RUN = 10;

	@Override
	public String heap() {
		return "256m";
	}

	@Override
	public void run(Bench bench) throws Exception {
		for (int size : List.of(5, 100)) {
			int steps = bench.scaled(STEPS / size) * size;
			Callable<Result> quartet = () -> stepsOfQuartet(bench, steps, size);
			Callable<Result> dbos = () -> stepsOfDbos(bench, steps, size);
			bench.compare("Steps, %d a workflow", size)
				.add("Quartet", quartet, () -> bench.warmUp("Quartet's steps", quartet))
				.add("DBOS", dbos, () -> bench.warmUp("DBOS", dbos))
				.against("DBOS")
				.run();
		}
		for (int rows : List.of(1, 5)) {
			bench.compare("Runs that each insert rows: %d", rows)
				.add("TransactionTemplate",
						() -> bookings(bench, (number) -> new WorkflowJobs.AtLeastOnce(number, rows)))
				.add("@Transactional, exactly once",
						() -> bookings(bench, (number) -> new WorkflowJobs.ExactlyOnce(number, rows)))
				.against("TransactionTemplate")
				.run();
		}
		Drain.warmUp(bench);
		bench.compare("Large workflows, %,d runs", bench.scaled(Drain.RUNS))
			.add("A plain drain", () -> Drain.plain(bench))
			.add("A fan-out, from its first child to its parent's end", () -> fanOut(bench))
			.add("A drain beside ten times as many sleeping workflows", () -> besideSleepers(bench),
					() -> Drain.warmUp(bench))
			.against("A plain drain")
			.run();
	}

	private static Result stepsOfDbos(Bench bench, int steps, int size) throws Exception {
		try (Arena arena = bench.newArena(steps); DbosWorkflows dbos = new DbosWorkflows(arena)) {
			arena.resetStatements();
			long start = System.nanoTime();
			dbos.run(steps / size, size);
			return rateOf(arena, start);
		}
	}

	private static Result stepsOfQuartet(Bench bench, int steps, int size) throws Exception {
		try (Arena arena = bench.newArena(steps); QuartetCluster cluster = open(arena)) {
			cluster.start();
			arena.resetStatements();
			long start = System.nanoTime();
			enqueue(cluster, steps / size, (i) -> new WorkflowJobs.Steps(i * size, size));
			return arena.result(steps, Drain.awaitEnd(arena, cluster) - start);
		}
	}

	private static Result bookings(Bench bench, IntFunction<Object> payload) throws Exception {
		try (Arena arena = bench.newArena(bench.scaled(BOOKINGS)); QuartetCluster cluster = open(arena)) {
			arena.sql().execute("CREATE TABLE bench.bookings (n integer PRIMARY KEY)");
			enqueue(cluster, arena.ledger().size(), payload);
			arena.analyse();
			return Drain.measure(arena, cluster);
		}
	}

	private static Result fanOut(Bench bench) throws Exception {
		try (Arena arena = bench.newArena(bench.scaled(Drain.RUNS)); QuartetCluster cluster = open(arena)) {
			cluster.start();
			RunHandle parent = cluster.jobs(0).enqueue(new WorkflowJobs.Parent(bench.scaled(Drain.RUNS)));
			Assert.state(arena.ledger().await(1, Duration.ofMinutes(1)), "No child has started");
			arena.resetStatements();
			long start = System.nanoTime();
			Long succeeded = parent.completion().get().value(Long.class);
			Assert.state(Objects.equals(succeeded, (long) bench.scaled(Drain.RUNS)), "The parent has missed children");
			return rateOf(arena, start);
		}
	}

	private static Result besideSleepers(Bench bench) throws Exception {
		try (Arena arena = bench.newArena(bench.scaled(Drain.RUNS)); QuartetCluster cluster = open(arena)) {
			int runs = arena.ledger().size();
			for (int i = 0; i < SLEEPERS_A_RUN; i++) {
				enqueue(cluster, runs, (number) -> new WorkflowJobs.Sleeper());
			}
			cluster.start();
			while (arena.number("SELECT count(*) FROM qrtz_runs WHERE scheduled_at IS NOT NULL") < (long) SLEEPERS_A_RUN
					* runs) {
				Thread.sleep(3_000);
			}
			cluster.scheduler(0).standby();
			Drain.fill(cluster, 0, bench.scaled(Drain.RUNS));
			arena.vacuum();
			return Drain.measure(arena, cluster);
		}
	}

	private static QuartetCluster open(Arena arena) {
		return new QuartetCluster(arena, 1, (node) -> node.sources(WorkflowJobs.class)
			.properties("spring.datasource.hikari.maximum-pool-size=" + Arena.THREADS));
	}

	private static void enqueue(QuartetCluster cluster, int count, IntFunction<Object> payload) {
		cluster.jobs(0).enqueueAll(IntStream.range(0, count).mapToObj(payload).toList());
	}

	private static Result rateOf(Arena arena, long start) {
		long nanos = System.nanoTime() - start;
		arena.ledger().checkOnce(arena.ledger().size());
		return arena.result(arena.ledger().size(), nanos);
	}

}
