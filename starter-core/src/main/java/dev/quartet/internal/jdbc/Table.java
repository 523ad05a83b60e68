package dev.quartet.internal.jdbc;

import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

import org.jspecify.annotations.Nullable;
import org.quartz.JobKey;
import org.quartz.TriggerKey;

/**
 * A table whose rows are found by the scheduler's name and a key of text columns.
 *
 * @param columns the key's columns
 * @param values gives a key's values, in that order
 * @param reader reads a key
 * @param index MySQL's index on the key
 * @param keepIndex MySQL's index for {@link Lock#KEEP}, if that lock must hold up a
 * deletion
 */
public record Table<K>(String name, List<String> columns, Function<K, List<String>> values, RowReader<K> reader,
		String index, @Nullable String keepIndex) {

	/** The one key column that is a UUID on PostgreSQL. */
	static final String RUN_ID = "run_id";

	public static <K> Table<K> of(String name, List<String> columns, Function<K, List<String>> values,
			RowReader<K> reader) {
		return new Table<>(name, columns, values, reader, "PRIMARY", null);
	}

	public static Table<String> byText(String name, String column) {
		return of(name, List.of(column), List::of, (row) -> row.getString(column));
	}

	public static Table<JobKey> byJob(String name) {
		return of(name, List.of("job_group", "job_name"), (key) -> List.of(key.getGroup(), key.getName()), Keys::job);
	}

	public static Table<TriggerKey> byTrigger(String name) {
		return of(name, List.of("trigger_group", "trigger_name"), (key) -> List.of(key.getGroup(), key.getName()),
				Keys::trigger);
	}

	public Table<K> withIndex(String other) {
		return new Table<>(name, columns, values, reader, other, keepIndex);
	}

	public Table<K> withKeepIndex(String other) {
		return new Table<>(name, columns, values, reader, index, other);
	}

	/**
	 * Starts a statement on the rows with these keys. It locks them in the order given.
	 */
	public KeyedRows<K> rows(Session session, Collection<K> keys) {
		return new KeyedRows<>(session, this, keys);
	}

	public KeyedRows<K> row(Session session, K key) {
		return rows(session, List.of(key));
	}

	/** Starts a statement that writes one row for each item. */
	public <T> RowBatch<K, T> batch(Session session, Collection<T> items, Function<? super T, K> key) {
		return new RowBatch<>(session, this, List.copyOf(items), key);
	}

	/** Inserts a row that is only its key, and returns false if it exists. */
	public boolean insertKey(Session session, K key) throws SQLException {
		return !batch(session, List.of(key), (same) -> same).insertNew(Lock.KEEP).isEmpty();
	}

	/**
	 * Returns those of the keys, as a plain read found them, whose rows still exist. Only
	 * a session that reads from a snapshot has to ask, and it does so with the lock.
	 */
	public List<K> confirm(Session session, List<K> found, Lock lock) throws SQLException {
		return session.readsFromSnapshot() ? rows(session, found).lock(lock).expected().keys() : found;
	}

	/**
	 * Returns the condition that alias {@code t} has the key whose values the function
	 * writes.
	 */
	String match(IntFunction<String> value) {
		return IntStream.range(0, columns.size())
			.mapToObj((i) -> " AND t." + columns.get(i) + " = " + value.apply(i)
					+ (RUN_ID.equals(columns.get(i)) ? "{uuid}" : ""))
			.collect(Collectors.joining("", "t.sched_name = :sched", ""));
	}

	/**
	 * Returns the condition that joins alias {@code t} to the keys in alias {@code k}.
	 */
	String matchJoined(Dialect dialect) {
		// A parameter has the connection's character set, so it is converted before it
		// gets the column's collation.
		return match((i) -> (dialect == Dialect.MYSQL)
				? "convert(k.c" + i
						+ " USING utf8mb4) /*!80017 COLLATE utf8mb4_0900_bin */ /*M! COLLATE utf8mb4_nopad_bin */"
				: "k.c" + i);
	}

}
