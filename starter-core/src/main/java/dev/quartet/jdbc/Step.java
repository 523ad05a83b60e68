package dev.quartet.jdbc;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import org.jspecify.annotations.Nullable;

import org.springframework.util.Assert;
import org.springframework.util.StringUtils;

/**
 * One SQL statement of a {@link StepwiseSql}, with the directives that precede it.
 */
final class Step {

	private static final Pattern DIRECTIVE = Pattern.compile("^\\s*--> (\\S+)(.*)$", Pattern.MULTILINE);

	private static final Pattern BRACKETS = Pattern.compile("\\[\\[|]]");

	private static final Pattern QUERY = Pattern.compile("(/\\*.*?\\*/)?[\\s(]*(SELECT|WITH)\\b");

	private static final Set<String> DIRECTIVES = Set.of("if", "unless", "let", "rows", "keep", "others", "latest",
			"new", "result");

	private static final int MAX_ROWS = 500;

	/** Drivers may double it, and servers refuse a packet above 16 MiB by default. */
	private static final int MAX_BYTES = 2 * 1024 * 1024;

	private final Map<String, List<String>> directives = new HashMap<>();

	private final List<Part> parts = new ArrayList<>();

	private final boolean query;

	Step(String name, String text) {
		Matcher directive = DIRECTIVE.matcher(text);
		while (directive.find()) {
			Assert.state(DIRECTIVES.contains(directive.group(1)), () -> name + " has an unknown directive");
			directives.put(directive.group(1), List.of(StringUtils.tokenizeToStringArray(directive.group(2), " ")));
		}
		for (String piece : BRACKETS.split(directive.replaceAll("").strip(), -1)) {
			Kind kind = (parts.size() % 2 == 0) ? Kind.ONCE
					: (piece.startsWith("AND ") || piece.startsWith("OR ")) ? Kind.LIST : Kind.ROWS;
			parts.add(new Part(kind, SqlText.parse(name, piece)));
		}
		this.query = QUERY.matcher(parts.get(0).sql().text()).lookingAt();
	}

	boolean has(String directive) {
		return directives.containsKey(directive);
	}

	List<String> words(String directive) {
		return directives.getOrDefault(directive, List.of());
	}

	boolean isQuery() {
		return query;
	}

	/** Returns the array parameters that are lists of conditions, and not columns. */
	Stream<String> lists() {
		return parts.stream().filter((part) -> part.kind() == Kind.LIST).flatMap(Part::parameters);
	}

	Stream<String> parameters() {
		return parts.stream().flatMap(Part::parameters);
	}

	boolean takesManyRows() {
		return parts.stream().anyMatch((part) -> part.kind() == Kind.ROWS);
	}

	/** Cuts the rows into the groups that each get one execution. */
	List<List<Map<String, @Nullable Object>>> groups(List<Map<String, @Nullable Object>> rows) {
		if (parameters().noneMatch(rows.get(0)::containsKey)) {
			return List.of(rows.subList(0, 1));
		}
		int maxRows = takesManyRows() ? MAX_ROWS : 1;
		List<List<Map<String, @Nullable Object>>> groups = new ArrayList<>();
		int from = 0;
		long bytes = 0;
		for (int to = 0; to < rows.size(); to++) {
			long size = sizeOf(rows.get(to));
			if (to - from == maxRows || (to > from && bytes + size > MAX_BYTES)) {
				groups.add(rows.subList(from, to));
				from = to;
				bytes = 0;
			}
			bytes += size;
		}
		groups.add(rows.subList(from, rows.size()));
		return groups;
	}

	Bound bind(List<Map<String, @Nullable Object>> group, Map<String, @Nullable Object> values) {
		StringBuilder text = new StringBuilder();
		List<@Nullable Object> arguments = new ArrayList<>();
		for (Part part : parts) {
			StringJoiner repeated = new StringJoiner(part.separator());
			for (Map<String, @Nullable Object> row : part.repeatsFor(group, values)) {
				repeated.add(part.sql().text());
				arguments.addAll(part.sql().arguments(row, values));
			}
			text.append(repeated);
		}
		return new Bound(text.toString(), arguments);
	}

	private static long sizeOf(Map<String, @Nullable Object> row) {
		long size = 0;
		for (Object value : row.values()) {
			size += (value instanceof byte[] bytes) ? bytes.length
					: (value instanceof String text) ? 3L * text.length() : 0;
		}
		return size;
	}

	/** SQL with the values of its question marks. */
	record Bound(String text, List<@Nullable Object> arguments) {
	}

	private enum Kind {

		ONCE, ROWS, LIST

	}

	private record Part(Kind kind, SqlText sql) {

		Stream<String> parameters() {
			return sql.parameters().stream();
		}

		String separator() {
			return (kind == Kind.LIST) ? " " : sql.text().startsWith("SELECT") ? " UNION ALL " : ", ";
		}

		List<Map<String, @Nullable Object>> repeatsFor(List<Map<String, @Nullable Object>> group,
				Map<String, @Nullable Object> values) {
			if (kind != Kind.LIST) {
				return (kind == Kind.ROWS) ? group : group.subList(0, 1);
			}
			return StepwiseSql.zip(sql.parameters(), values);
		}

	}

}
