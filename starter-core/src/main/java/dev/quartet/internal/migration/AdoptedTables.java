package dev.quartet.internal.migration;

import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

import dev.quartet.ConfigurationException;
import dev.quartet.internal.jdbc.BorrowedConnection;
import dev.quartet.internal.jdbc.Database;
import dev.quartet.internal.jdbc.Query;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.jdbc.SqlErrors;
import dev.quartet.internal.jdbc.TableNames;
import dev.quartet.internal.jdbc.Timeouts;
import dev.quartet.internal.migration.ConversionScript.Change;
import org.quartz.JobPersistenceException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Converts tables from Quartz's own MySQL script, while stock nodes may be using them.
 * <p>
 * A waiting {@code ALTER TABLE} stalls everyone behind it, and the server resolves its
 * deadlock with a transaction that reads and then writes by failing that transaction. So
 * the changes take their turn under stock's own lock, and give way after a second.
 */
final class AdoptedTables {

	private static final Logger logger = LoggerFactory.getLogger(AdoptedTables.class);

	private static final int MAX_TRIES = 20;

	private static final Duration PAUSE = Duration.ofSeconds(2);

	private final Database database;

	private final TableNames tables;

	private final ConversionScript script;

	AdoptedTables(Database database) {
		this.database = database;
		this.tables = database.tables();
		this.script = ConversionScript.read(tables);
	}

	/** Inspects the tables themselves, since stock Quartz may have recreated them. */
	boolean needConversion() throws SQLException, JobPersistenceException {
		return !database.statement(Timeouts.LONG, this::pending).isEmpty();
	}

	void convert() throws SQLException {
		try (BorrowedConnection worker = database.borrow(Timeouts.ALTER_TABLE, true, 0)) {
			database.begin(worker, Timeouts.ALTER_TABLE);
			Session session = worker.session();
			for (String former : session.sql("SELECT database() FROM DUAL WHERE database() IS NOT NULL").strings()) {
				worker.beforeReturn(() -> session.execute("USE " + tables.quoted(former)));
			}
			session.execute("USE " + tables.quoted(tables.schema()));
			List<Change> pending = pending(session);
			if (!pending.isEmpty()) {
				ConversionLimits.check(session, tables.schema(), pending.stream().filter(Change::copies).toList());
				logger.info("Converting Quartz's tables with {}", ConversionScript.PATH);
				convertWithRetries(session);
			}
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
			throw new SQLException("Interrupted while converting Quartz's tables", ex);
		}
	}

	private void convertWithRetries(Session session) throws SQLException, InterruptedException {
		for (int tries = 1;; tries++) {
			try {
				convertWhatIsLeft(session);
				return;
			}
			catch (SQLException ex) {
				if (!SqlErrors.isLockTimeout(ex) && !SqlErrors.isDeadlock(ex)) {
					throw ex;
				}
				if (tries == MAX_TRIES) {
					throw new ConfigurationException(
							"Quartz's tables can't be converted for Quartet, because a transaction that has used them stays open.",
							"Start again when it has ended. A backup may be the cause.", ex);
				}
			}
			Thread.sleep(PAUSE.toMillis());
		}
	}

	private void convertWhatIsLeft(Session session) throws SQLException {
		List<Change> pending = pending(session);
		// Holding stock's lock keeps its own table from changing. And a table that has
		// been converted by hand may be too large to index under that lock.
		Set<String> underLock = pending.stream()
			.filter(Change::copies)
			.map(Change::table)
			.filter((table) -> !table.equals(tables.applyPrefix("QRTZ_LOCKS")))
			.collect(Collectors.toSet());
		if (!underLock.isEmpty()) {
			try (BorrowedConnection lockHolder = database.borrow(Timeouts.ALTER_TABLE, false, 0)) {
				database.begin(lockHolder, Timeouts.ALTER_TABLE);
				// Stock Quartz changes jobs and triggers only under this lock, and waits
				// for it without harm.
				for (String scheduler : lockHolder.session()
					.sql("SELECT sched_name FROM QRTZ_LOCKS WHERE lock_name = 'TRIGGER_ACCESS'")
					.strings()) {
					lockHolder.session()
						.sql("SELECT 1 FROM QRTZ_LOCKS WHERE sched_name = :name AND lock_name = 'TRIGGER_ACCESS' FOR UPDATE")
						.with("name", scheduler)
						.exists();
				}
				if (underLock.contains(tables.applyPrefix("QRTZ_TRIGGERS"))) {
					for (String preparation : script.preparations()) {
						session.execute(preparation);
					}
				}
				apply(session, pending.stream().filter((change) -> underLock.contains(change.table())).toList());
			}
		}
		apply(session, pending.stream().filter((change) -> !underLock.contains(change.table())).toList());
	}

	private void apply(Session session, List<Change> changes) throws SQLException {
		for (Change change : changes) {
			if (change.copies()) {
				respellSchedulerName(session, change.table());
			}
			session.execute(change.sql());
		}
	}

	/** Fixes the case of the scheduler's name, which stock Quartz's tables ignore. */
	private void respellSchedulerName(Session session, String table) throws SQLException {
		try (PreparedStatement update = session.connection()
			.prepareStatement("UPDATE " + table
					+ " SET sched_name = ? WHERE sched_name = ? AND hex(convert(sched_name USING utf8mb4)) <> hex(?)")) {
			for (int parameter = 1; parameter <= 3; parameter++) {
				update.setString(parameter, database.schedulerName());
			}
			update.executeUpdate();
		}
	}

	/**
	 * With a table's name given, the catalogue opens only that table, and compares the
	 * name as the server does.
	 */
	private List<Change> pending(Session session) throws SQLException {
		List<Change> pending = new ArrayList<>();
		for (Change change : script.changes()) {
			Query needed = (change.copies()
					? session
						.sql("""
								SELECT 1 FROM information_schema.TABLES WHERE table_schema = :schema AND table_name = :table AND (engine <> 'InnoDB'
								    OR EXISTS (SELECT 1 FROM information_schema.REFERENTIAL_CONSTRAINTS
								    WHERE constraint_schema = :schema AND table_name = :table)
								    OR EXISTS (SELECT 1 FROM information_schema.COLUMNS WHERE table_schema = :schema AND table_name = :table
								               AND (collation_name NOT IN ('utf8mb4_0900_bin', 'utf8mb4_nopad_bin') OR data_type = 'blob'
								                    OR character_maximum_length = 190)))""")
					: session.sql("""
							SELECT 1 FROM information_schema.TABLES WHERE table_schema = :schema AND table_name = :table
							  AND NOT EXISTS (SELECT 1 FROM information_schema.STATISTICS
							    WHERE table_schema = :schema AND table_name = :table AND index_name = :index)"""))
				.with("schema", tables.schema())
				.with("table", change.table())
				.with("index", change.index());
			if (needed.number() > 0) {
				pending.add(change);
			}
		}
		return pending;
	}

}
