package dev.quartet.internal.migration;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Objects;

import dev.quartet.ConfigurationException;
import dev.quartet.internal.jdbc.Query;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.migration.ConversionScript.Change;
import dev.quartet.internal.support.Text;

/**
 * Refuses, before any table has changed, a conversion that would fail halfway or hold up
 * a running cluster for long.
 */
final class ConversionLimits {

	/** These keep the copy to a few seconds. */
	private static final long MAX_ROWS = 100_000;

	private static final long MAX_MEGABYTES = 100;

	private static final long POLL_MILLIS = 200;

	private ConversionLimits() {
	}

	/** The session must commit each statement, and be in the tables' schema. */
	static void check(Session session, String schema, List<Change> copies) throws SQLException, InterruptedException {
		List<String> names = copies.stream().map(Change::table).toList();
		List<String> referring = session
			.sql("""
					SELECT DISTINCT table_name FROM information_schema.REFERENTIAL_CONSTRAINTS
					WHERE constraint_schema = :schema AND referenced_table_name IN (:tables) AND table_name NOT IN (:tables)""")
			.with("schema", schema)
			.with("tables", names)
			.strings();
		if (!referring.isEmpty()) {
			throw new ConfigurationException(
					"Quartz's tables can't be converted for Quartet, because these tables have foreign keys to them: "
							+ Text.oneLine(String.join(", ", referring)) + ".",
					"Drop those foreign keys.");
		}
		if (isLarge(session, copies) && isInUse(session)) {
			throw new ConfigurationException(
					"Quartz's tables hold more than " + MAX_ROWS + " rows or " + MAX_MEGABYTES
							+ " MB, and converting them for Quartet would hold up the nodes that are running.",
					"Stop those nodes before starting this one, or first apply " + ConversionScript.PATH
							+ " from the quartet-db jar, at a quiet time or with a tool for online schema changes.");
		}
	}

	private static boolean isLarge(Session session, List<Change> copies) throws SQLException {
		long rows = 0;
		long bytes = 0;
		for (Change copy : copies) {
			try (Statement statement = session.connection().createStatement();
					ResultSet size = statement.executeQuery("SELECT count(*), sum(bytes) FROM (SELECT octet_length("
							+ Objects.requireNonNullElse(copy.blob(), "''") + ") AS bytes FROM " + copy.table()
							+ " LIMIT " + (MAX_ROWS + 1) + ") part")) {
				size.next();
				rows += size.getLong(1);
				bytes += size.getLong(2);
			}
		}
		return rows > MAX_ROWS || bytes > MAX_MEGABYTES * 1_000_000;
	}

	/**
	 * A node that has just stopped leaves its check-in behind, so this waits until one is
	 * renewed or all have run out.
	 */
	private static boolean isInUse(Session session) throws SQLException, InterruptedException {
		// Stock Quartz counts a node as alive for 7.5 s beyond its interval.
		Query live = session.sql(
				"SELECT last_checkin_time FROM QRTZ_SCHEDULER_STATE WHERE last_checkin_time + checkin_interval + 7500 > {now}");
		List<String> first = live.strings();
		List<String> latest = first;
		while (!latest.isEmpty() && first.containsAll(latest)) {
			Thread.sleep(POLL_MILLIS);
			latest = live.strings();
		}
		return !latest.isEmpty();
	}

}
