package dev.quartet.internal.jdbc;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

import org.jspecify.annotations.Nullable;
import org.quartz.utils.Key;

/**
 * A parameter that stands for many values, on a database that takes no arrays.
 *
 * @param text the SQL that takes the parameter's place, with a question mark for each
 * value
 */
record SqlList(String text, List<@Nullable Object> values) {

	private static final int MAX_ROWS = 500;

	/** Drivers may double it, and servers refuse a packet above 16 MiB by default. */
	private static final int MAX_BYTES = 2 * 1024 * 1024;

	/**
	 * Returns the list for {@code IN}, of values or of keys as pairs of group and name.
	 */
	static SqlList in(Collection<?> items) {
		if (items.isEmpty()) {
			// SQL has no empty list.
			return new SqlList("SELECT NULL FROM DUAL WHERE FALSE", List.of());
		}
		List<@Nullable Object> values = new ArrayList<>();
		for (Object item : items) {
			values.addAll((item instanceof Key<?> key) ? List.of(key.getGroup(), key.getName()) : List.of(item));
		}
		String one = (values.size() > items.size()) ? "(?, ?)" : "?";
		return new SqlList(String.join(", ", Collections.nCopies(items.size(), one)), values);
	}

	/** Returns the rows of {@code VALUES}. */
	static SqlList values(List<List<@Nullable Object>> rows) {
		return of(rows, "(" + marks(rows) + ")", ", (" + marks(rows) + ")");
	}

	/** Returns the rows as a query, with the columns {@code c0}, {@code c1} and so on. */
	static SqlList table(List<List<@Nullable Object>> rows) {
		String named = IntStream.range(0, rows.get(0).size())
			.mapToObj((i) -> "? AS c" + i)
			.collect(Collectors.joining(", "));
		return of(rows, "SELECT " + named, " UNION ALL SELECT " + marks(rows));
	}

	/** Cuts rows into the groups that each fit one statement. */
	static List<List<List<@Nullable Object>>> chunks(List<List<@Nullable Object>> rows) {
		List<List<List<@Nullable Object>>> chunks = new ArrayList<>();
		for (int from = 0, to = 0; from < rows.size(); from = to) {
			for (long bytes = 0; to < rows.size() && to - from < MAX_ROWS && bytes < MAX_BYTES; to++) {
				bytes += sizeOf(rows.get(to));
			}
			chunks.add(rows.subList(from, to));
		}
		return chunks;
	}

	private static SqlList of(List<List<@Nullable Object>> rows, String first, String next) {
		List<@Nullable Object> values = new ArrayList<>();
		rows.forEach(values::addAll);
		return new SqlList(first + next.repeat(rows.size() - 1), values);
	}

	private static String marks(List<List<@Nullable Object>> rows) {
		return "?" + ", ?".repeat(rows.get(0).size() - 1);
	}

	private static long sizeOf(List<@Nullable Object> row) {
		long size = 0;
		for (Object value : row) {
			size += (value instanceof byte[] bytes) ? bytes.length
					: (value instanceof String text) ? 3L * text.length() : 0;
		}
		return size;
	}

}
