package dev.quartet.benchmarks;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;

import org.springframework.util.Assert;
import org.springframework.util.LinkedMultiValueMap;
import org.springframework.util.MultiValueMap;

/**
 * The command line's {@code name=value} arguments. A list has commas between its values.
 */
final class Options {

	private static final List<Option> KNOWN = List.of(new Option("rounds", "3", "Timed trials of each row"),
			new Option("scale", "1", "Multiplies all numbers of runs and all durations"),
			new Option("warmup", "12", "Seconds of untimed work for each system; 0 also skips the untimed round"),
			new Option("only", "", "Keeps the rows whose names contain one of these texts"),
			new Option("tables", "", "Keeps the tables whose titles contain one of these texts"),
			new Option("nodes", "", "Node counts, in place of those of drain, variants, mariadb, crons and fifty"),
			new Option("profile", "false", "Prints the costliest threads on Linux, and statements on PostgreSQL"),
			new Option("jvm", "", "An option of the scenario's JVM. It may be repeated"),
			new Option("graphile.queue", "10000", "Sizes of Graphile Worker's local queue"),
			new Option("graphile.delay", "0", "Milliseconds for which it gathers completions and failures"),
			new Option("graphile.jobs", "24", "Its concurrent jobs in each process"),
			new Option("graphile.pool", "25", "Its connections in each process"),
			new Option("graphile.processes", "1,2", "Its processes for one node. More nodes have one each"),
			new Option("db-scheduler.fetch", "20", "How many times its threads db-scheduler fetches"));

	private final MultiValueMap<String, String> given = new LinkedMultiValueMap<>();

	Options(List<String> arguments) {
		for (String argument : arguments) {
			String[] parts = argument.split("=", 2);
			Assert.isTrue(parts.length == 2 && (isProperty(parts[0]) || find(parts[0]).isPresent()),
					() -> "'" + argument + "' is not an option. These are, with their defaults:\n" + help());
			given.add(parts[0], parts[1]);
		}
	}

	String text(String name) {
		List<String> values = all(name);
		return values.isEmpty() ? find(name).orElseThrow().fallback() : values.get(values.size() - 1);
	}

	/** Returns each value of an option that may be repeated. */
	List<String> all(String name) {
		return given.getOrDefault(name, List.of());
	}

	double number(String name) {
		return Double.parseDouble(text(name));
	}

	List<Integer> integers(String name) {
		return split(text(name)).stream().map(Integer::valueOf).toList();
	}

	/** Returns whether the option is empty, or has a value that is part of the text. */
	boolean picks(String name, String text) {
		List<String> wanted = split(text(name));
		return wanted.isEmpty() || wanted.stream().anyMatch(text.toLowerCase(Locale.ROOT)::contains);
	}

	/** Returns the properties for Quartet's nodes. */
	List<String> properties() {
		return given.keySet().stream().filter(Options::isProperty).map((name) -> name + "=" + text(name)).toList();
	}

	static List<String> split(String list) {
		return Arrays.stream(list.toLowerCase(Locale.ROOT).split(","))
			.map(String::strip)
			.filter((value) -> !value.isEmpty())
			.toList();
	}

	private static boolean isProperty(String name) {
		return name.startsWith("quartet.") || name.startsWith("spring.");
	}

	private static Optional<Option> find(String name) {
		return KNOWN.stream().filter((option) -> option.name().equals(name)).findFirst();
	}

	private static String help() {
		return KNOWN.stream()
			.map((option) -> "  %-24s %s%n".formatted(option.name() + "=" + option.fallback(), option.meaning()))
			.collect(Collectors.joining()) + "  quartet.*, spring.*      Properties of Quartet's nodes";
	}

	private record Option(String name, String fallback, String meaning) {
	}

}
