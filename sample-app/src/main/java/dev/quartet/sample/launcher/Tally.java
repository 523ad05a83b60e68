package dev.quartet.sample.launcher;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Counts how often each node ran each job. */
final class Tally {

	private final List<String> nodes;

	private final Map<String, int[]> counts = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

	Tally(List<String> nodes) {
		this.nodes = nodes;
	}

	synchronized void count(String job, String node) {
		counts.computeIfAbsent(job, (first) -> new int[nodes.size()])[nodes.indexOf(node)]++;
	}

	@Override
	public synchronized String toString() {
		StringBuilder table = new StringBuilder(counts.isEmpty() ? "" : row("Attempts", nodes.stream()));
		counts.forEach((job, perNode) -> table.append(row(job, Arrays.stream(perNode).boxed())));
		return table.toString();
	}

	private static String row(String title, Stream<?> cells) {
		return cells.map("%8s"::formatted).collect(Collectors.joining("", "%-16s".formatted(title), "\n"));
	}

}
