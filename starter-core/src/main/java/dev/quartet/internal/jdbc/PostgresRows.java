package dev.quartet.internal.jdbc;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentHashMap;

import org.jspecify.annotations.Nullable;

/**
 * Rows as PostgreSQL takes them: a table {@code k} with the columns {@code c0},
 * {@code c1} and so on, made of an array for each column.
 * <p>
 * A single row has plain parameters, since the server would plan a statement with arrays
 * of one value anew each time. A large batch has one for each column with only one value.
 * A small batch does not, so that its statement has one form and stays prepared.
 */
final class PostgresRows {

	private static final int LARGE = 64;

	private static final Map<Form, String> TABLES = new ConcurrentHashMap<>();

	private final List<String> types = new ArrayList<>();

	private final List<@Nullable Object> values = new ArrayList<>();

	private final BitSet arrays = new BitSet();

	/**
	 * Adds a column.
	 * @param type the type of one value, or several with {@code ::} between them
	 */
	void add(String type, @Nullable Object[] column) {
		int length = column.length;
		while (length > 0 && column[length - 1] == null) {
			length--;
		}
		boolean plain = column.length == 1 || (column.length >= LARGE && !types.isEmpty() && isUniform(column));
		arrays.set(types.size(), !plain);
		types.add(type);
		// unnest fills a short array up with nulls. The first gives the number of rows.
		values.add(plain ? column[0] : (types.size() == 1) ? column : Arrays.copyOf(column, length));
	}

	String table() {
		return TABLES.computeIfAbsent(new Form(types, arrays), Form::table);
	}

	Query bind(Query query) {
		for (int i = 0; i < values.size(); i++) {
			query.with("c" + i, values.get(i));
		}
		return query;
	}

	private static boolean isUniform(@Nullable Object[] column) {
		return Arrays.stream(column).allMatch((value) -> Objects.equals(value, column[0]));
	}

	private record Form(List<String> types, BitSet arrays) {

		String table() {
			StringJoiner columns = new StringJoiner(", ", "(SELECT ", "");
			StringJoiner parameters = new StringJoiner(", ", " FROM unnest(", ")").setEmptyValue("");
			StringJoiner names = new StringJoiner(", ", " u (", ")").setEmptyValue("");
			for (int i = 0; i < types.size(); i++) {
				columns.add(arrays.get(i) ? "u.c" + i : ":c" + i + "::" + types.get(i) + " AS c" + i);
				if (arrays.get(i)) {
					parameters.add(":c" + i + "::" + types.get(i).replace("::", "[]::") + "[]");
					names.add("c" + i);
				}
			}
			return columns + parameters.toString() + names + ") k";
		}

	}

}
