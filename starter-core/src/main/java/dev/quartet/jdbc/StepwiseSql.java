package dev.quartet.jdbc;

import java.lang.annotation.Target;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

import org.jspecify.annotations.Nullable;

/**
 * A statement for a database that has neither arrays nor data-modifying CTEs. It is a
 * series of steps over some rows, as {@code stepwise/session.sql} describes.
 */
final class StepwiseSql implements Sql {

	private static final Pattern END_OF_STEP = Pattern.compile(";\\s*$", Pattern.MULTILINE);

	private final List<Step> steps;

	private final Set<String> lists;

	StepwiseSql(String name, String text) {
		List<String> texts = END_OF_STEP.splitAsStream(text).filter((step) -> !step.isBlank()).toList();
		List<Step> parsed = new ArrayList<>();
		for (String step : texts) {
			boolean givesResult = parsed.size() == texts.size() - 1
					&& parsed.stream().noneMatch((earlier) -> earlier.has("result"));
			parsed.add(new Step(name, givesResult ? "--> result\n" + step : step));
		}
		this.steps = List.copyOf(parsed);
		this.lists = steps.stream().flatMap(Step::lists).collect(Collectors.toSet());
	}

	List<Step> steps() {
		return steps;
	}

	@Override
	public int update(Target target, Map<String, @Nullable Object> values) throws SQLException {
		return new Walk<>(target, values, rowsOf(values), (row) -> true).through(steps).count();
	}

	@Override
	public void updateEach(Target target, List<Map<String, @Nullable Object>> rows) throws SQLException {
		new Walk<>(target, rows.get(0), rows, (row) -> true).through(steps);
	}

	@Override
	public <T> List<T> list(Target target, Map<String, @Nullable Object> values, Query.RowReader<T> reader)
			throws SQLException {
		return new Walk<>(target, values, rowsOf(values), reader).through(steps).results();
	}

	/**
	 * Makes a row of the first elements of the named arrays, one of the second, and so
	 * on.
	 */
	static List<Map<String, @Nullable Object>> zip(List<String> arrays, Map<String, @Nullable Object> values) {
		List<Map<String, @Nullable Object>> rows = new ArrayList<>();
		for (String name : arrays) {
			Object[] column = (Object[]) Objects.requireNonNull(values.get(name),
					() -> "No array is bound to :" + name);
			for (int i = 0; i < column.length; i++) {
				if (i == rows.size()) {
					rows.add(new HashMap<>());
				}
				rows.get(i).put(name, column[i]);
			}
		}
		return rows;
	}

	/** The arrays are the columns. Without any there is one row, which is empty. */
	private List<Map<String, @Nullable Object>> rowsOf(Map<String, @Nullable Object> values) {
		List<String> columns = values.keySet()
			.stream()
			.filter((name) -> values.get(name) instanceof Object[] && !lists.contains(name))
			.toList();
		return columns.isEmpty() ? List.of(new HashMap<>()) : zip(columns, values);
	}

}
