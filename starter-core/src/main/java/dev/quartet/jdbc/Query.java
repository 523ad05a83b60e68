package dev.quartet.jdbc;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;

import org.jspecify.annotations.Nullable;
import org.quartz.utils.Key;

/**
 * One use of a named statement.
 */
public final class Query {

	private final Sql sql;

	private final Sql.Target target;

	private final Map<String, @Nullable Object> values = new HashMap<>();

	Query(Sql sql, Sql.Target target) {
		this.sql = sql;
		this.target = target;
	}

	public Query with(String name, @Nullable Object value) {
		values.put(name, value);
		return this;
	}

	/** Binds {@code :group} and {@code :name}. */
	public Query key(Key<?> key) {
		return with("group", key.getGroup()).with("name", key.getName());
	}

	/** Binds {@code :group} and {@code :name} as arrays. */
	public Query keys(Collection<? extends Key<?>> keys) {
		return texts("group", keys, Key::getGroup).texts("name", keys, Key::getName);
	}

	public Query texts(String name, Collection<String> texts) {
		return with(name, texts.toArray(String[]::new));
	}

	public <T> Query texts(String name, Collection<T> rows, Function<? super T, @Nullable String> column) {
		return with(name, rows.stream().map(column).toArray(String[]::new));
	}

	public <T> Query numbers(String name, Collection<T> rows, Function<? super T, @Nullable Number> column) {
		@Nullable Long[] numbers = new Long[rows.size()];
		int index = 0;
		for (T row : rows) {
			Number number = column.apply(row);
			numbers[index++] = (number != null) ? number.longValue() : null;
		}
		return with(name, numbers);
	}

	public <T> Query flags(String name, Collection<T> rows, Predicate<? super T> column) {
		return with(name, rows.stream().map(column::test).toArray(Boolean[]::new));
	}

	public <T> Query blobs(String name, Collection<T> rows, Function<? super T, byte @Nullable []> column) {
		return with(name, rows.stream().map(column).toArray(byte[][]::new));
	}

	/** Runs the statement and returns the number of rows that it changed. */
	public int update() throws SQLException {
		return sql.update(target, values);
	}

	/** Runs the statement once for each row, in one batch. */
	public <T> void forEach(Collection<T> rows, BiConsumer<Query, T> binder) throws SQLException {
		List<Map<String, @Nullable Object>> batch = new ArrayList<>();
		for (T row : rows) {
			binder.accept(this, row);
			batch.add(new HashMap<>(values));
		}
		if (!batch.isEmpty()) {
			sql.updateEach(target, batch);
		}
	}

	public <T> List<T> list(RowReader<T> reader) throws SQLException {
		return sql.list(target, values, reader);
	}

	public <T> Optional<T> first(RowReader<T> reader) throws SQLException {
		return list(reader).stream().findFirst();
	}

	public List<String> strings() throws SQLException {
		return list((row) -> row.getString(1));
	}

	/** Returns the first column of the first row, or 0 if there is no row. */
	public long number() throws SQLException {
		return first((row) -> row.getLong(1)).orElse(0L);
	}

	/** Makes a value of the current row. */
	@FunctionalInterface
	public interface RowReader<T> {

		T read(ResultSet row) throws SQLException;

	}

}
