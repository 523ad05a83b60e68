package dev.quartet.benchmarks;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;

import dev.quartet.Jobs;

import org.springframework.util.Assert;

/**
 * Eight threads store runs, singly and in bulk, on a node that is not firing.
 */
final class EnqueueScenario implements Scenario {

	private static final int THREADS = 8;

	private static final int BULK = 1_000;

	@Override
	public void run(Bench bench) throws Exception {
		Bench.say("%n## Enqueueing from %d threads", THREADS);
		List<Contender> contenders = List.of(Contender.QUARTET_JOBS, Contender.DB_SCHEDULER);
		List<String> rows = new ArrayList<>();
		for (int size : List.of(1, BULK)) {
			for (Contender contender : contenders) {
				for (double seconds = 0; seconds < Bench.WARM_UP_SECONDS;) {
					seconds += runsFor(size) / rate(bench, contender, size);
				}
			}
			Samples quartet = new Samples();
			Samples peer = new Samples();
			for (Contender contender : bench.alternating(contenders)) {
				double rate = rate(bench, contender, size);
				Bench.say("  %s, %,d a call: %,.0f runs/s", contender.label(), size, rate);
				((contender == Contender.QUARTET_JOBS) ? quartet : peer).add(rate);
			}
			rows.add(String.format(Locale.ROOT, "| %,d | %s | %s | %.2f |", size, quartet, peer,
					quartet.median() / peer.median()));
		}
		Bench.say("%n| Runs a call | Quartet, runs/s | db-scheduler, runs/s | Ratio |%n|---|--:|--:|--:|%n%s",
				String.join("\n", rows));
	}

	private static int runsFor(int size) {
		return (size == 1) ? 48_000 : 800_000;
	}

	private static double rate(Bench bench, Contender contender, int size) throws Exception {
		int runs = runsFor(size);
		ExecutorService threads = Executors.newFixedThreadPool(THREADS);
		try (Arena arena = bench.newArena(0); Cluster cluster = contender.open(arena, 1)) {
			AtomicInteger next = new AtomicInteger();
			Jobs jobs = (cluster instanceof QuartetCluster quartet) ? quartet.jobs(0) : null;
			Callable<Boolean> producer = () -> {
				for (int from = next.getAndAdd(size); from < runs; from = next.getAndAdd(size)) {
					if (size > 1) {
						cluster.enqueueAll(from, from + size);
					}
					else if (jobs != null) {
						jobs.enqueue(Payload.of(from));
					}
					else {
						((DbSchedulerCluster) cluster).enqueue(from);
					}
				}
				return true;
			};
			arena.resetStatements();
			long start = System.nanoTime();
			for (Future<Boolean> done : threads.invokeAll(Collections.nCopies(THREADS, producer))) {
				done.get();
			}
			double rate = runs / ((System.nanoTime() - start) / 1e9);
			long stored = arena.number("SELECT count(*) FROM " + ((jobs != null) ? "qrtz_runs" : "scheduled_tasks"));
			Assert.state(stored == runs, "Only " + stored + " runs were stored");
			if (System.getenv("PROFILE") != null) {
				arena.printProfile(runs);
			}
			return rate;
		}
		finally {
			threads.shutdown();
		}
	}

}
