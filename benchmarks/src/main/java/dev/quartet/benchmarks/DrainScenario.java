package dev.quartet.benchmarks;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Every system drains 100,000 one-shot runs, on one node and on three.
 */
final class DrainScenario implements Scenario {

	static final int RUNS = 100_000;

	@Override
	public void run(Bench bench) throws Exception {
		Bench.say("%n## Draining %,d runs with %d threads a node", RUNS, Arena.THREADS);
		for (Contender contender : List.of(Contender.QUARTET_JOBS, Contender.QUARTET_TRIGGERS,
				Contender.DB_SCHEDULER)) {
			warmUp(bench, contender);
		}
		Map<String, Map<Contender, Samples>> all = new LinkedHashMap<>();
		for (int nodes : List.of(1, 3)) {
			all.put((nodes == 1) ? "1 node" : nodes + " nodes", compare(bench, nodes));
		}
		Path chart = Path.of("target", "drain.svg");
		Files.createDirectories(chart.getParent());
		Files.writeString(chart, Chart.of(all));
		Bench.say("The chart is in %s", chart.toAbsolutePath());
	}

	/** Drains for the same time with any system, until the JVM has compiled its code. */
	static void warmUp(Bench bench, Contender contender) throws Exception {
		Bench.say("  warming up %s", contender.label());
		for (double seconds = 0; seconds < Bench.WARM_UP_SECONDS;) {
			seconds += RUNS / Drain.of(bench, contender, 1, RUNS).rate();
		}
	}

	private Map<Contender, Samples> compare(Bench bench, int nodes) throws Exception {
		Map<Contender, Samples> rates = new EnumMap<>(Contender.class);
		Map<Contender, Samples> statements = new EnumMap<>(Contender.class);
		for (Contender contender : bench.alternating(List.of(Contender.values()))) {
			Drain drain = Drain.of(bench, contender, nodes, RUNS);
			Bench.say("  %d x %s: %,.0f runs/s", nodes, contender.label(), drain.rate());
			rates.computeIfAbsent(contender, (key) -> new Samples()).add(drain.rate());
			statements.computeIfAbsent(contender, (key) -> new Samples()).add(drain.statements());
		}
		double dbScheduler = Objects.requireNonNull(rates.get(Contender.DB_SCHEDULER)).median();
		double quartz = Objects.requireNonNull(rates.get(Contender.QUARTZ_TUNED)).median();
		Bench.say(
				"%n| Nodes: %d | Runs/s, median (range) | x db-scheduler | x tuned Quartz | Statements a run |%n|---|--:|--:|--:|--:|",
				nodes);
		rates.forEach((contender, rate) -> Bench.say("| %s | %s | %.2f | %.1f | %.2f |", contender.label(), rate,
				rate.median() / dbScheduler, rate.median() / quartz,
				Objects.requireNonNull(statements.get(contender)).median()));
		Bench.say("");
		return rates;
	}

}
