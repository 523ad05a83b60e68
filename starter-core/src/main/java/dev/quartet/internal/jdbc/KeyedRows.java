package dev.quartet.internal.jdbc;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

import org.jspecify.annotations.Nullable;

/**
 * A statement on the rows with given keys, which have the alias {@code t}.
 * <p>
 * Each database gets a form that looks every key up in the index. A plain join or list
 * would let it scan the table whenever its statistics say "empty", which is the normal
 * state of a queue just before a burst. PostgreSQL gets arrays and a correlated subquery,
 * MySQL a join from a table of the keys, and H2 a statement for each key.
 */
public final class KeyedRows<K> {

	private final Session session;

	private final Dialect dialect;

	private final Table<K> table;

	private final Map<String, @Nullable Object> parameters = new HashMap<>();

	private Collection<K> keys;

	private String condition = "";

	private String joins = "";

	private @Nullable Lock lock;

	private boolean expected;

	private boolean listed;

	KeyedRows(Session session, Table<K> table, Collection<K> keys) {
		this.session = session;
		this.dialect = session.dialect();
		this.table = table;
		this.keys = keys;
	}

	public KeyedRows<K> where(String condition) {
		this.condition = " AND " + condition;
		return this;
	}

	public KeyedRows<K> with(String name, @Nullable Object value) {
		parameters.put(name, value);
		return this;
	}

	public KeyedRows<K> join(String joins) {
		this.joins = joins;
		return this;
	}

	public KeyedRows<K> lock(Lock lock) {
		this.lock = lock;
		return this;
	}

	/** Takes the lock only if that is needed to read the rows' latest versions. */
	public KeyedRows<K> lockIfInSnapshot(Lock lock) {
		return session.readsFromSnapshot() ? lock(lock) : this;
	}

	/** Locks without checking for existence first, for rows that nearly always exist. */
	public KeyedRows<K> expected() {
		expected = true;
		return this;
	}

	/**
	 * Gives MySQL the keys as a list, which costs a quarter less than a join. It then
	 * reads and locks in the order of the index. This is only for a key that is the whole
	 * primary key: with the scheduler's name in that, the server might scan all rows of
	 * the name.
	 */
	public KeyedRows<K> inAnyOrder() {
		listed = dialect == Dialect.MYSQL;
		return this;
	}

	public List<K> keys() throws SQLException {
		return select(keyColumns(), table.reader());
	}

	public <T> List<T> select(String columns, RowReader<T> reader) throws SQLException {
		prepareLock();
		return list(selects(columns, lock), reader);
	}

	/** Reads without a lock, as {@link Query#listLatest} does. */
	public <T> List<T> selectLatest(String columns, RowReader<T> reader) throws SQLException {
		List<T> rows = new ArrayList<>();
		for (Query query : selects(columns, null)) {
			rows.addAll(query.listLatest(reader));
		}
		return rows;
	}

	/**
	 * Reads without a lock, and leaves out what the snapshot shows but is not committed
	 * now.
	 */
	public <T> List<T> selectUnchanged(String columns, RowReader<T> reader) throws SQLException {
		List<T> rows = new ArrayList<>();
		for (Query query : selects(columns, null)) {
			List<T> seen = query.list(reader);
			if (session.readsFromSnapshot() && !seen.isEmpty()) {
				seen.retainAll(query.listCommitted(reader));
			}
			rows.addAll(seen);
		}
		return rows;
	}

	/**
	 * Precedes a plain {@code UPDATE} or {@code DELETE} in a transaction that must not
	 * wait. Only a query can refuse to wait for a lock on MySQL.
	 */
	public void failIfLocked() throws SQLException {
		if (session.waitsForNoLock()) {
			lock(Lock.UPDATE).expected().keys();
		}
	}

	/**
	 * Changes the rows. PostgreSQL skips one that another transaction changes meanwhile.
	 */
	public int update(String assignments) throws SQLException {
		return change((dialect == Dialect.POSTGRESQL) ? "UPDATE " + table.name() + " SET " + assignments + byAddress()
				: "UPDATE " + from(null) + " SET " + assignments + where());
	}

	/**
	 * Deletes the rows. PostgreSQL skips one that another transaction changes meanwhile.
	 */
	public int delete() throws SQLException {
		return delete("t");
	}

	/**
	 * Like {@link #delete()}, but on MySQL deletes from these aliases of the joins too.
	 */
	public int delete(String aliases) throws SQLException {
		return change(switch (dialect) {
			case POSTGRESQL -> "DELETE FROM " + table.name() + byAddress();
			case MYSQL -> "DELETE " + aliases + " FROM " + from(null) + " " + joins + where();
			case H2 -> "DELETE FROM " + from(null) + where();
		});
	}

	/**
	 * Deletes the rows, and returns the keys of those that existed. PostgreSQL skips one
	 * that another transaction changes meanwhile.
	 */
	public List<K> take() throws SQLException {
		if (dialect != Dialect.POSTGRESQL) {
			return takeInOrder();
		}
		return list(queries("DELETE FROM " + table.name() + " t" + byAddress() + " RETURNING " + keyColumns()),
				table.reader());
	}

	/**
	 * Like {@link #take}, but locks the rows in the order of the keys first. PostgreSQL's
	 * deletion alone goes in the order of the table's pages.
	 */
	public List<K> takeInOrder() throws SQLException {
		List<K> locked = lock(Lock.DELETE).keys();
		table.rows(session, locked).delete();
		return locked;
	}

	/**
	 * InnoDB locks the gap around a missing row under REPEATABLE READ, and the rows that
	 * fail a condition. So keys that match nothing are dropped before the lock is taken.
	 */
	private void prepareLock() throws SQLException {
		if (lock == null || !lock.waits() || dialect == Dialect.POSTGRESQL) {
			return;
		}
		if (!expected && (session.readsFromSnapshot() || !condition.isEmpty() || table.keepIndex() != null)) {
			Set<K> found = new HashSet<>(list(selects(keyColumns(), null), table.reader()));
			if (session.readsFromSnapshot() && !found.containsAll(keys)) {
				for (Query query : selects(keyColumns(), null)) {
					found.addAll(query.listCommitted(table.reader()));
				}
			}
			keys = keys.stream().filter(found::contains).toList();
		}
		if (table.keepIndex() != null && lock != Lock.UPDATE) {
			for (K key : keys) {
				H2SharedLocks.take(session, table, key, lock);
			}
		}
	}

	private List<Query> selects(String columns, @Nullable Lock taken) {
		String clause = (taken != null) ? taken.clause(dialect) : "";
		// OFFSET 0 keeps PostgreSQL from merging the subquery into a join.
		return queries((dialect == Dialect.POSTGRESQL)
				? "SELECT " + columns + " FROM " + from(null) + " CROSS JOIN LATERAL (SELECT * FROM " + table.name()
						+ " t" + where() + " OFFSET 0 " + clause + ") t " + joins
				: "SELECT " + columns + " FROM " + from(taken) + " " + joins + where() + " " + clause);
	}

	private static <T> List<T> list(List<Query> queries, RowReader<T> reader) throws SQLException {
		List<T> rows = new ArrayList<>();
		for (Query query : queries) {
			rows.addAll(query.list(reader));
		}
		return rows;
	}

	private int change(String sql) throws SQLException {
		int changed = 0;
		for (Query query : queries(sql)) {
			changed += query.update();
		}
		return changed;
	}

	private String keyColumns() {
		return "t." + String.join(", t.", table.columns());
	}

	private String from(@Nullable Lock taken) {
		if (dialect == Dialect.POSTGRESQL) {
			return (table.columns().size() == 1) ? "unnest(:c0::text[]) k (c0)"
					: "unnest(:c0::text[], :c1::text[]) k (c0, c1)";
		}
		String index = (table.keepIndex() != null && (taken == Lock.KEEP || taken == Lock.DELETE)) ? table.keepIndex()
				: table.index();
		return ((isKeyByKey() || listed) ? "" : "(:keys) k STRAIGHT_JOIN ") + table.name() + " t {index " + index + "}";
	}

	private String where() {
		return " WHERE "
				+ (isKeyByKey() ? table.match((i) -> ":c" + i) : listed
						? "t.sched_name = :sched AND " + keyColumns() + " IN (:keys)" : table.matchJoined(dialect))
				+ condition;
	}

	private String byAddress() {
		return " WHERE ctid = ANY (ARRAY(SELECT (SELECT ctid FROM " + table.name() + " t" + where() + ") FROM "
				+ from(null) + "))";
	}

	private boolean isKeyByKey() {
		return dialect == Dialect.H2 || (dialect == Dialect.MYSQL && keys.size() == 1);
	}

	private List<Query> queries(String sql) {
		List<List<@Nullable Object>> rows = keys.stream()
			.map((key) -> Collections.<@Nullable Object>unmodifiableList(table.values().apply(key)))
			.toList();
		List<Query> queries = new ArrayList<>();
		if (isKeyByKey()) {
			rows.forEach((row) -> queries.add(bind(sql, row::get)));
		}
		else if (dialect == Dialect.MYSQL) {
			for (List<List<@Nullable Object>> chunk : SqlList.chunks(rows)) {
				SqlList list = listed ? SqlList.in(chunk.stream().map((row) -> row.get(0)).toList())
						: SqlList.table(chunk);
				queries.add(session.sql(sql).withAll(parameters).with("keys", list));
			}
		}
		else if (!rows.isEmpty()) {
			queries.add(bind(sql, (i) -> rows.stream().map((row) -> row.get(i)).toArray(String[]::new)));
		}
		return queries;
	}

	private Query bind(String sql, IntFunction<@Nullable Object> column) {
		Query query = session.sql(sql).withAll(parameters);
		IntStream.range(0, table.columns().size()).forEach((i) -> query.with("c" + i, column.apply(i)));
		return query;
	}

}
