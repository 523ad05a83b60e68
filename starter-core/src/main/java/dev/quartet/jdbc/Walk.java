package dev.quartet.jdbc;

import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

import org.jspecify.annotations.Nullable;

/**
 * One pass through the steps of a {@link StepwiseSql}.
 */
final class Walk<T> {

	/** Rows with a column of this name end once its sum reaches the limit. */
	private static final String SIZE = "bytes";

	private static final int MAX_SIZE = 8 * 1024 * 1024;

	private static final int MYSQL_DUPLICATE = 1062;

	private static final String DUPLICATE = "23505";

	private final Sql.Target target;

	private final Map<String, @Nullable Object> values;

	private final List<Map<String, @Nullable Object>> given;

	private final Query.RowReader<T> reader;

	private final List<T> results = new ArrayList<>();

	private List<Map<String, @Nullable Object>> rows;

	private int changed;

	Walk(Sql.Target target, Map<String, @Nullable Object> values, List<Map<String, @Nullable Object>> rows,
			Query.RowReader<T> reader) {
		this.target = target;
		this.values = new HashMap<>(values);
		this.values.put("snapshot", target.lookout() != null);
		this.given = rows;
		this.rows = rows;
		this.reader = reader;
	}

	Walk<T> through(List<Step> steps) throws SQLException {
		for (Step step : steps) {
			step.words("let").forEach((flag) -> values.put(flag, false));
			if (step.words("if").stream().allMatch(this::isSet)
					&& step.words("unless").stream().noneMatch(this::isSet)) {
				take(step);
			}
		}
		return this;
	}

	List<T> results() {
		return results;
	}

	/** Returns how many rows the result's steps have changed or read. */
	int count() {
		return changed + results.size();
	}

	private boolean isSet(String flag) {
		return Boolean.TRUE.equals(values.get(flag));
	}

	private void take(Step step) throws SQLException {
		if (step.has("others")) {
			List<String> key = step.words("others");
			Set<List<@Nullable Object>> current = new HashSet<>();
			for (Map<String, @Nullable Object> row : rows) {
				current.add(keyOf(row, key));
			}
			rows = select(given, key, (found) -> !current.contains(found));
		}
		if (rows.isEmpty()) {
			return;
		}
		if (step.isQuery()) {
			query(step);
			return;
		}
		int count = step.has("new") ? insertNew(step) : change(step, step.groups(rows));
		changed += step.has("result") ? count : 0;
	}

	private void query(Step step) throws SQLException {
		Set<List<@Nullable Object>> found = new LinkedHashSet<>();
		read(target, step, found);
		Lookout lookout = target.lookout();
		if (lookout != null && step.has("latest")) {
			lookout.look(target.timeout(), (latest) -> read(latest, step, found));
		}
		step.words("let").forEach((flag) -> values.put(flag, !found.isEmpty()));
		if (step.has("keep")) {
			rows = select(rows, step.words("keep"), found::contains);
		}
		if (step.has("rows")) {
			rows = rowsOf(found, step.words("rows"));
		}
	}

	private void read(Sql.Target source, Step step, Set<List<@Nullable Object>> found) throws SQLException {
		boolean twoViews = step.has("latest") && target.lookout() != null;
		int width = step.words(step.has("rows") ? "rows" : "keep").size();
		for (List<Map<String, @Nullable Object>> group : step.groups(rows)) {
			Step.Bound bound = step.bind(group, values);
			try (PreparedStatement statement = prepare(source, bound.text())) {
				source.bind(statement, bound.arguments());
				try (ResultSet row = statement.executeQuery()) {
					while (row.next()) {
						boolean first = found.add(columns(row, width));
						if (step.has("result") && (first || !twoViews)) {
							results.add(reader.read(row));
						}
					}
				}
			}
		}
	}

	private int change(Step step, List<List<Map<String, @Nullable Object>>> groups) throws SQLException {
		if (groups.size() > 1 && !step.takesManyRows()) {
			return changeInBatch(groups.stream().map((group) -> step.bind(group, values)).toList());
		}
		int count = 0;
		for (List<Map<String, @Nullable Object>> group : groups) {
			Step.Bound bound = step.bind(group, values);
			try (PreparedStatement statement = prepare(target, bound.text())) {
				target.bind(statement, bound.arguments());
				count += statement.executeUpdate();
			}
		}
		return count;
	}

	private int changeInBatch(List<Step.Bound> batch) throws SQLException {
		try (PreparedStatement statement = prepare(target, batch.get(0).text())) {
			for (Step.Bound bound : batch) {
				target.bind(statement, bound.arguments());
				statement.addBatch();
			}
			return Arrays.stream(statement.executeBatch()).map((count) -> (count < 0) ? 1 : count).sum();
		}
	}

	/**
	 * INSERT IGNORE would hide other errors too, and would not say which rows are new.
	 */
	private int insertNew(Step step) throws SQLException {
		List<Map<String, @Nullable Object>> inserted = new ArrayList<>();
		for (List<Map<String, @Nullable Object>> group : step.groups(rows)) {
			if (tryInsert(step, group)) {
				inserted.addAll(group);
			}
			else if (group.size() > 1) {
				for (Map<String, @Nullable Object> row : group) {
					if (tryInsert(step, List.of(row))) {
						inserted.add(row);
					}
				}
			}
		}
		rows = inserted;
		return inserted.size();
	}

	private boolean tryInsert(Step step, List<Map<String, @Nullable Object>> group) throws SQLException {
		try {
			change(step, List.of(group));
			return true;
		}
		catch (SQLException ex) {
			if (ex.getErrorCode() != MYSQL_DUPLICATE && !DUPLICATE.equals(ex.getSQLState())) {
				throw ex;
			}
			return false;
		}
	}

	private List<Map<String, @Nullable Object>> select(List<Map<String, @Nullable Object>> all, List<String> key,
			Predicate<List<@Nullable Object>> test) {
		List<Map<String, @Nullable Object>> selected = new ArrayList<>();
		for (Map<String, @Nullable Object> row : all) {
			if (test.test(keyOf(row, key))) {
				selected.add(row);
			}
		}
		return selected;
	}

	private List<@Nullable Object> keyOf(Map<String, @Nullable Object> row, List<String> names) {
		List<@Nullable Object> key = new ArrayList<>();
		names.forEach((name) -> key.add(row.getOrDefault(name, values.get(name))));
		return key;
	}

	private static PreparedStatement prepare(Sql.Target target, String text) throws SQLException {
		Lookout lookout = target.lookout();
		return target.connection().prepareStatement((lookout != null) ? lookout.admitNewerRows(target, text) : text);
	}

	private static List<@Nullable Object> columns(ResultSet row, int width) throws SQLException {
		List<@Nullable Object> columns = new ArrayList<>();
		for (int i = 1; i <= width; i++) {
			Object value = row.getObject(i);
			columns.add((value instanceof Number number) ? Long.valueOf(number.longValue()) : value);
		}
		return columns;
	}

	private static List<Map<String, @Nullable Object>> rowsOf(Set<List<@Nullable Object>> found, List<String> names) {
		List<Map<String, @Nullable Object>> rows = new ArrayList<>();
		long size = 0;
		for (List<@Nullable Object> columns : found) {
			Map<String, @Nullable Object> row = new HashMap<>();
			for (int i = 0; i < names.size(); i++) {
				row.put(names.get(i), columns.get(i));
			}
			rows.add(row);
			size += (row.get(SIZE) instanceof Long bytes) ? bytes : 0;
			if (size >= MAX_SIZE) {
				break;
			}
		}
		return rows;
	}

}
