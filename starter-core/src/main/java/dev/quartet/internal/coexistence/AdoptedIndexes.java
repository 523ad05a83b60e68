package dev.quartet.internal.coexistence;

import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import dev.quartet.internal.jdbc.BorrowedConnection;
import dev.quartet.internal.jdbc.Connections;
import dev.quartet.internal.jdbc.Database;
import dev.quartet.internal.jdbc.Dialect;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.jdbc.SqlErrors;
import dev.quartet.internal.jdbc.Timeouts;
import dev.quartet.internal.support.BackgroundLoop;
import dev.quartet.internal.support.Resources;
import dev.quartet.internal.support.Text;
import org.quartz.JobPersistenceException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives tables from Quartz's own PostgreSQL script the indexes of Quartet's, and drops
 * Quartz's once no stock node uses the tables. Building an index concurrently waits for
 * every older transaction in the database, so this is no part of start-up.
 */
public final class AdoptedIndexes implements BackgroundLoop.Duty {

	private static final Logger logger = LoggerFactory.getLogger(AdoptedIndexes.class);

	private static final String CREATE = "dev/quartet/db/postgresql-adoption/1_create_indexes.sql";

	private static final String DROP = "dev/quartet/db/postgresql-adoption/2_drop_stock_indexes.sql";

	private static final Pattern STATEMENT = Pattern.compile("^(?:CREATE|DROP) INDEX [^;]*?(IDX_QRTZ_\\w+)[^;]*",
			Pattern.MULTILINE);

	private static final Duration DONE = Duration.ofDays(1);

	private static final Duration AGAIN = Duration.ofMinutes(1);

	/** A build holds two connections for as long as any older transaction is open. */
	private static final int MIN_POOL_SIZE = Connections.MIN_POOL_SIZE + 2;

	private final Database database;

	private final Map<String, String> wanted;

	private final Set<String> unwanted;

	private boolean done;

	public AdoptedIndexes(Database database) {
		this.database = database;
		this.done = database.dialect() != Dialect.POSTGRESQL;
		this.wanted = byIndex(CREATE);
		this.unwanted = byIndex(DROP).keySet();
	}

	@Override
	public Duration step() throws SQLException, JobPersistenceException {
		try {
			if (!done && !database.statement(Timeouts.MEDIUM, this::changes).isEmpty()) {
				applyChanges();
			}
		}
		catch (SQLException ex) {
			if (SqlErrors.isDenied(ex)) {
				logger.warn("The scheduler's indexes can't be changed: {}. Have the tables' owner apply {} and {} "
						+ "from the quartet-db jar", Text.oneLine(ex.getMessage()), CREATE, DROP);
				done = true;
			}
			else if (!SqlErrors.isLockTimeout(ex)) {
				throw ex;
			}
		}
		return done ? DONE : AGAIN;
	}

	@Override
	public Duration longestStep() {
		return DONE;
	}

	private void applyChanges() throws SQLException {
		if (database.connections().poolSize() < MIN_POOL_SIZE) {
			logger.warn(
					"The scheduler's indexes are not changed, because its pool is too small to do that beside its work. "
							+ "Raise the pool's maximum-pool-size to {}, or apply {} and {} from the quartet-db jar",
					MIN_POOL_SIZE, CREATE, DROP);
			done = true;
			return;
		}
		try (BorrowedConnection lockHolder = database.hold(AGAIN)) {
			lockHolder.session().connection().setAutoCommit(false);
			// This lock takes no snapshot, which a concurrent build would wait for, and
			// it stops no reader or writer.
			lockHolder.session().sql("LOCK TABLE QRTZ_SCHEMA_VERSION IN SHARE UPDATE EXCLUSIVE MODE NOWAIT").update();
			try (BorrowedConnection worker = database.hold(DONE)) {
				for (String change : changes(worker.session())) {
					logger.info("Adopting Quartz's tables: {}", Text.oneLine(change));
					worker.session().execute(change);
				}
			}
		}
	}

	/** Returns what can be done now, and notes when nothing is left for later either. */
	private List<String> changes(Session session) throws SQLException {
		Map<String, Index> existing = session.sql("""
				SELECT c.relname AS name, format('%I.%I', s.nspname, c.relname) AS qualified, i.indisvalid AS is_valid
				FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid JOIN pg_namespace s ON s.oid = c.relnamespace
				WHERE s.nspname = :schema AND c.relname = ANY (:names::name[])""")
			.with("schema", database.tables().schema())
			.with("names", Stream.concat(wanted.keySet().stream(), unwanted.stream()).toList())
			.list((row) -> new Index(row.getString("name"), row.getString("qualified"), row.getBoolean("is_valid")))
			.stream()
			.collect(Collectors.toMap(Index::name, (index) -> index));
		List<String> changes = new ArrayList<>();
		wanted.forEach((name, create) -> {
			Index index = existing.get(name);
			// A build that was cut short leaves an index that no query can use.
			if (index != null && !index.valid()) {
				changes.add(index.drop());
			}
			if (index == null || !index.valid()) {
				changes.add(create);
			}
		});
		List<Index> stock = existing.values().stream().filter((index) -> unwanted.contains(index.name())).toList();
		done = changes.isEmpty() && stock.isEmpty();
		// Stock nodes of any scheduler name count, since all share the indexes.
		if (!stock.isEmpty() && session
			.sql("""
					SELECT count(*) FROM QRTZ_SCHEDULER_STATE s
					WHERE s.last_checkin_time + s.checkin_interval > {now} - 600000 AND NOT EXISTS (
					  SELECT 1 FROM QRTZ_NODES n WHERE n.sched_name = s.sched_name AND n.instance_name = s.instance_name)""")
			.number() == 0) {
			stock.forEach((index) -> changes.add(index.drop()));
		}
		return changes;
	}

	private Map<String, String> byIndex(String script) {
		Map<String, String> statements = new LinkedHashMap<>();
		STATEMENT.matcher(Resources.read(script))
			.results()
			.forEach((found) -> statements.put(database.tables().apply(found.group(1)).toLowerCase(Locale.ROOT),
					database.tables().apply(found.group())));
		return statements;
	}

	private record Index(String name, String qualified, boolean valid) {

		String drop() {
			return "DROP INDEX CONCURRENTLY IF EXISTS " + qualified;
		}

	}

}
