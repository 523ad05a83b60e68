package dev.quartet.internal.jdbc;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

import org.jspecify.annotations.Nullable;

/**
 * A statement that writes one row for each item. PostgreSQL gets an array for each
 * column, MySQL many rows in a statement, and H2 a batch. For inserts MariaDB gets a
 * batch too, which its driver sends as one binary command that the server need not parse.
 */
public final class RowBatch<K, T> {

	private static final String BLOB = "bytea";

	private final Session session;

	private final Table<K> table;

	private final List<T> items;

	private final Function<? super T, K> key;

	private @Nullable PostgresRows postgresRows;

	private final List<Column<T>> columns = new ArrayList<>();

	private final Map<String, @Nullable Object> constants = new LinkedHashMap<>();

	RowBatch(Session session, Table<K> table, List<T> items, Function<? super T, K> key) {
		this.session = session;
		this.table = table;
		this.items = items;
		this.key = key;
		constants.put("sched_name", session.schedulerName());
		for (int i = 0; i < table.columns().size(); i++) {
			int index = i;
			text(table.columns().get(i), (item) -> table.values().apply(key.apply(item)).get(index));
		}
	}

	/** Starts an insert into a table that is not read by a key of text. */
	public static <T> RowBatch<T, T> into(Session session, String table, Collection<T> items) {
		return Table.<T>of(table, List.of(), (item) -> List.of(), (row) -> {
			throw new IllegalStateException(table + " has no key to read");
		}).batch(session, items, (item) -> item);
	}

	public RowBatch<K, T> text(String column, Function<? super T, ? extends @Nullable String> value) {
		return add(new Column<>(column, "text", String[]::new, value));
	}

	public RowBatch<K, T> uuid(String column, Function<? super T, String> value) {
		return add(new Column<>(column, "text::uuid", String[]::new, value));
	}

	public RowBatch<K, T> number(String column, Function<? super T, @Nullable Number> value) {
		return add(new Column<>(column, "bigint", Long[]::new, (item) -> {
			Number number = value.apply(item);
			return (number != null) ? Long.valueOf(number.longValue()) : null;
		}));
	}

	public RowBatch<K, T> flag(String column, Function<? super T, @Nullable Boolean> value) {
		return add(new Column<>(column, "bool", Boolean[]::new, value));
	}

	public RowBatch<K, T> blob(String column, Function<? super T, byte @Nullable []> value) {
		return add(new Column<>(column, BLOB, byte[][]::new, value));
	}

	/** Gives a column of the new rows one value. */
	public RowBatch<K, T> constant(String column, Object value) {
		constants.put(column, value);
		return this;
	}

	public void insert() throws SQLException {
		dropEmptyColumns();
		// A batch would leave a prepared statement in the application's connection.
		if (session.database().isMariaDb() && !session.belongsToCaller() && items.size() > 1) {
			Query insert = session.sql(head("INSERT INTO") + oneRow());
			for (List<List<@Nullable Object>> chunk : SqlList.chunks(rows(items))) {
				insert.forEachRow(chunk);
			}
		}
		else if (!items.isEmpty()) {
			execute(insertInto("INSERT INTO"), items, SqlList::values);
		}
	}

	/**
	 * Inserts the rows with one statement if a query finds a row, and returns whether it
	 * did. Only PostgreSQL and MariaDB take this. The query may use the constants as
	 * parameters.
	 */
	public boolean insertIf(String query) throws SQLException {
		dropEmptyColumns();
		String condition = " WHERE EXISTS (" + query + ")";
		Query insert = (session.dialect() == Dialect.POSTGRESQL) ? postgresQuery(insertInto("INSERT INTO") + condition)
				: session.sql(head("INSERT INTO") + "SELECT k.* FROM (:rows) k" + condition)
					.withAll(constants)
					.with("rows", SqlList.table(rows(items)));
		return insert.update() > 0;
	}

	/**
	 * Returns a statement that has the insert in place of {@code %s}. Only PostgreSQL
	 * takes this. It may use the constants as parameters, and the first column as
	 * {@code k.c0}.
	 */
	public Query insertWithin(String statement) {
		return postgresQuery(statement.replace("%s", insertInto("INSERT INTO")));
	}

	/** Inserts the rows, and fails if it meets a lock. Only MariaDB takes this. */
	public void insertWithoutWaiting() throws SQLException {
		execute(insertInto("INSERT INTO") + SqlRenderer.NO_WAIT, items, SqlList::values);
	}

	/** Inserts the rows, or changes the given columns of those that exist. */
	public void upsert() throws SQLException {
		upsert("sched_name, " + String.join(", ", table.columns()));
	}

	public void upsert(String primaryKey) throws SQLException {
		List<String> changed = names().stream()
			.skip(table.columns().size())
			.filter((name) -> !name.equals("sched_name"))
			.toList();
		execute(switch (session.dialect()) {
			case POSTGRESQL -> insertInto("INSERT INTO") + " ON CONFLICT (" + primaryKey + ") DO UPDATE SET "
					+ join(changed, (name) -> name + " = excluded." + name);
			case MYSQL -> insertInto("INSERT INTO") + " ON DUPLICATE KEY UPDATE "
					+ join(changed, (name) -> name + " = VALUES(" + name + ")");
			case H2 -> insertInto("MERGE INTO");
		}, items, SqlList::values);
	}

	/**
	 * Inserts the rows whose keys are free, and returns those keys. On MySQL it may keep
	 * a shared lock on the others, so changing them next can deadlock; {@link #upsert()}
	 * does not.
	 * @param lock what a session that reads from a snapshot takes on the rows that exist
	 */
	public List<K> insertNew(Lock lock) throws SQLException {
		if (session.dialect() == Dialect.POSTGRESQL) {
			return items.isEmpty() ? List.of() : postgresQuery(insertInto("INSERT INTO")
					+ " ON CONFLICT DO NOTHING RETURNING " + String.join(", ", table.columns()))
				.list(table.reader());
		}
		List<K> taken = table.rows(session, items.stream().<K>map(key).toList()).keys();
		Set<K> existing = new HashSet<>(table.confirm(session, taken, lock));
		List<T> free = items.stream().filter((item) -> !existing.contains(key.apply(item))).toList();
		List<K> inserted = new ArrayList<>();
		// INSERT IGNORE would hide other errors too, and would not say which rows are
		// new.
		int from = 0;
		for (List<List<@Nullable Object>> chunk : SqlList.chunks(rows(free))) {
			List<T> some = free.subList(from, from + chunk.size());
			from += chunk.size();
			boolean allNew = session.dialect() == Dialect.MYSQL && some.size() > 1 && tryInsert(some);
			for (T item : some) {
				if (allNew || tryInsert(List.of(item))) {
					inserted.add(key.apply(item));
				}
			}
		}
		return inserted;
	}

	/**
	 * Inserts a row, or locks the one that has its key. Only MySQL takes this. A plain
	 * insert would share the lock on a deleted row with others, and deadlock with them.
	 */
	public void insertOrLock() throws SQLException {
		PolledInsert.run(session, insertInto("INSERT INTO") + " ON DUPLICATE KEY UPDATE sched_name = sched_name",
				(sql) -> execute(sql, items, SqlList::values));
	}

	/** Changes the given columns of rows that this transaction has locked. */
	public void update() throws SQLException {
		List<Integer> changed = IntStream.range(table.columns().size(), columns.size()).boxed().toList();
		String joined = table.matchJoined(session.dialect());
		String assignments = join(changed, (i) -> columns.get(i).name() + " = k.c" + i);
		if (session.dialect() == Dialect.POSTGRESQL) {
			execute("UPDATE " + table.name() + " u SET " + assignments + " FROM (SELECT k.*, (SELECT ctid FROM "
					+ table.name() + " t WHERE " + joined + ") AS address FROM " + postgresRows().table()
					+ " OFFSET 0) k WHERE u.ctid = k.address", items, SqlList::table);
		}
		// MySQL would take a blob in a table of values for text.
		else if (session.dialect() == Dialect.MYSQL
				&& columns.stream().noneMatch((column) -> column.postgresType().equals(BLOB))) {
			execute("UPDATE (:rows) k STRAIGHT_JOIN " + table.name() + " t {index " + table.index() + "} SET "
					+ assignments + " WHERE " + joined, items, SqlList::table);
		}
		else {
			executeEach("UPDATE " + table.name() + " t {index " + table.index() + "} SET "
					+ assignments.replace("= k.", "= :") + " WHERE " + table.match((i) -> ":c" + i), items);
		}
	}

	private RowBatch<K, T> add(Column<T> column) {
		columns.add(column);
		return this;
	}

	/** MySQL would get a null for each row, and have to read it. */
	private void dropEmptyColumns() {
		if (session.dialect() == Dialect.MYSQL) {
			columns.removeIf((column) -> items.stream().allMatch((item) -> column.value().apply(item) == null));
		}
	}

	private boolean tryInsert(List<T> some) throws SQLException {
		try {
			execute(insertInto("INSERT INTO"), some, SqlList::values);
			return true;
		}
		catch (SQLException ex) {
			if (!SqlErrors.isDuplicateKey(ex)) {
				throw ex;
			}
			return false;
		}
	}

	private List<String> names() {
		List<String> names = new ArrayList<>();
		columns.forEach((column) -> names.add(column.name()));
		names.addAll(constants.keySet());
		return names;
	}

	private String insertInto(String verb) {
		return head(verb) + switch (session.dialect()) {
			case POSTGRESQL ->
				"SELECT k.*, :" + String.join(", :", constants.keySet()) + " FROM " + postgresRows().table();
			case MYSQL -> "VALUES :rows";
			case H2 -> oneRow();
		};
	}

	private String head(String verb) {
		return verb + " " + table.name() + " (" + String.join(", ", names()) + ") ";
	}

	private String oneRow() {
		return "VALUES (" + join(IntStream.range(0, names().size()).boxed().toList(), (i) -> ":c" + i) + ")";
	}

	private PostgresRows postgresRows() {
		if (postgresRows == null) {
			postgresRows = new PostgresRows();
			for (Column<T> column : columns) {
				@Nullable Object[] values = column.newArray().apply(items.size());
				Arrays.<@Nullable Object>setAll(values, (row) -> column.value().apply(items.get(row)));
				postgresRows.add(column.postgresType(), values);
			}
		}
		return postgresRows;
	}

	private void execute(String sql, List<T> some, Function<List<List<@Nullable Object>>, SqlList> mySqlRows)
			throws SQLException {
		if (some.isEmpty()) {
			return;
		}
		switch (session.dialect()) {
			case POSTGRESQL -> postgresQuery(sql).update();
			case MYSQL -> {
				for (List<List<@Nullable Object>> chunk : SqlList.chunks(rows(some))) {
					session.sql(sql).with("rows", mySqlRows.apply(chunk)).update();
				}
			}
			case H2 -> executeEach(sql, some);
		}
	}

	private void executeEach(String sql, List<T> some) throws SQLException {
		session.sql(sql)
			.forEach(rows(some),
					(query, row) -> IntStream.range(0, row.size()).forEach((i) -> query.with("c" + i, row.get(i))));
	}

	private Query postgresQuery(String sql) {
		return postgresRows().bind(session.sql(sql).withAll(constants));
	}

	private List<List<@Nullable Object>> rows(List<T> some) {
		List<List<@Nullable Object>> rows = new ArrayList<>(some.size());
		List<@Nullable Object> same = new ArrayList<>(constants.values());
		for (T item : some) {
			List<@Nullable Object> row = new ArrayList<>(columns.size() + same.size());
			columns.forEach((column) -> row.add(column.value().apply(item)));
			row.addAll(same);
			rows.add(row);
		}
		return rows;
	}

	private static <E> String join(List<E> parts, Function<E, String> text) {
		return parts.stream().map(text).collect(Collectors.joining(", "));
	}

	private record Column<T>(String name, String postgresType, IntFunction<@Nullable Object[]> newArray,
			Function<? super T, ? extends @Nullable Object> value) {
	}

}
