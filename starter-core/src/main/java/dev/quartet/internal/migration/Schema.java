package dev.quartet.internal.migration;

import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

import dev.quartet.ConfigurationException;
import dev.quartet.internal.jdbc.BorrowedConnection;
import dev.quartet.internal.jdbc.Database;
import dev.quartet.internal.jdbc.Dialect;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.jdbc.SqlErrors;
import dev.quartet.internal.jdbc.TableNames;
import dev.quartet.internal.jdbc.Timeouts;
import dev.quartet.internal.support.Resources;
import dev.quartet.internal.support.Text;
import org.quartz.JobPersistenceException;

import org.springframework.core.NestedExceptionUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/**
 * Brings the tables to the version that this code needs, and never drops anything.
 */
public final class Schema {

	/** The migrations of every dialect, in order. The position is the version. */
	public static final List<String> SCRIPTS = List.of("V1__quartz_tables.sql", "V2__quartet_tables.sql",
			"V3__operations.sql", "V4__runs.sql");

	private static final Duration MIGRATION_WAIT = Duration.ofMinutes(11);

	private static final Pattern COMMENT = Pattern.compile("(^|\\s)--.*$", Pattern.MULTILINE);

	private final Database database;

	public Schema(Database database) {
		this.database = database;
	}

	/**
	 * Returns whether the index of what is due has ascending priorities, as MariaDB
	 * builds it before 10.8 and keeps it through an upgrade.
	 */
	public boolean hasAscendingPriorities() throws SQLException, JobPersistenceException {
		return database.dialect() == Dialect.MYSQL && database.statement(Timeouts.LONG,
				(session) -> session.sql("""
						SELECT 1 FROM information_schema.STATISTICS WHERE table_schema = :schema AND table_name = :table
						  AND index_name = 'quartet_by_time' AND seq_in_index = 4 AND collation = 'A'""")
					.with("schema", database.tables().schema())
					.with("table", database.tables().applyPrefix("QRTZ_TRIGGERS"))
					.exists());
	}

	/** Checks the tables' version and, if allowed, applies the missing migrations. */
	public void prepare(boolean migrate) throws SQLException, JobPersistenceException {
		int version = (int) (long) database.statement(Timeouts.MEDIUM, this::version);
		if (version > SCRIPTS.size() && toleratesThisCode(version)) {
			return;
		}
		if (version > SCRIPTS.size()) {
			throw new ConfigurationException(
					"The scheduler's tables are at version " + version + ", but this Quartet knows only versions up to "
							+ SCRIPTS.size() + ".",
					"Upgrade Quartet to the release that migrated them, or a later one.");
		}
		List<String> missing = new ArrayList<>(
				SCRIPTS.subList(version, SCRIPTS.size()).stream().map(database.dialect()::script).toList());
		boolean convert = database.dialect() == Dialect.MYSQL && new AdoptedTables(database).needConversion();
		if (convert) {
			missing.add(ConversionScript.PATH);
		}
		if (missing.isEmpty()) {
			return;
		}
		if (!migrate) {
			throw new ConfigurationException(
					"The scheduler's tables (" + database.tables().apply("QRTZ_*") + ") are missing or out of date, "
							+ "and spring.quartz.jdbc.initialize-schema does not allow Quartet to migrate them.",
					"Apply these scripts from the quartet-db jar in order, or remove that property: "
							+ String.join(", ", missing));
		}
		if (version < SCRIPTS.size()) {
			requireFlyway(missing);
		}
		// H2 has no named locks, and its nodes are in one JVM.
		synchronized ((database.dialect() == Dialect.H2) ? Schema.class : this) {
			try {
				migrate(version < SCRIPTS.size(), convert);
			}
			catch (SQLException | RuntimeException ex) {
				if (SqlErrors.isDenied(NestedExceptionUtils.getMostSpecificCause(ex))) {
					throw denied(ex, missing);
				}
				throw ex;
			}
		}
	}

	boolean exists() throws SQLException, JobPersistenceException {
		return database.statement(Timeouts.MEDIUM, this::version) > 0;
	}

	/** Returns whether every later script has declared that this code can still run. */
	private boolean toleratesThisCode(int version) throws SQLException, JobPersistenceException {
		return version - SCRIPTS.size() == database.statement(Timeouts.MEDIUM, (session) -> session
			.sql("SELECT count(*) FROM QRTZ_SCHEMA_COMPATIBILITY WHERE version > :own AND oldest_version <= :own")
			.with("own", SCRIPTS.size())
			.number());
	}

	/** Takes a lock first, since Flyway's does not cover its decision to baseline. */
	private void migrate(boolean applyScripts, boolean convert) throws SQLException {
		try (BorrowedConnection lock = database.hold(MIGRATION_WAIT)) {
			Session session = lock.session();
			session.connection().setAutoCommit(false);
			if (database.dialect() == Dialect.MYSQL) {
				String name = Text.storable("quartet " + database.tables().schema(), 64);
				lock.beforeReturn(() -> session.sql("SELECT release_lock(:name)").with("name", name).exists());
				session.sql("SELECT get_lock(:name, 600)").with("name", name).exists();
			}
			if (database.dialect() == Dialect.POSTGRESQL) {
				session.sql(
						"SELECT pg_advisory_xact_lock(hashtext('quartet migrations')) FROM set_config('lock_timeout', '10min', true)")
					.exists();
				new Migrations(database).applyIn(session);
			}
			else if (applyScripts) {
				new Migrations(database).applyWithoutTransaction();
			}
			repeatUndoneScripts(session);
			session.connection().commit();
			if (convert) {
				new AdoptedTables(database).convert();
			}
		}
	}

	/**
	 * Going back to an older release deletes a version that Flyway still has on record.
	 * Every script can be run again.
	 */
	private void repeatUndoneScripts(Session session) throws SQLException {
		for (int version = (int) version(session); version < SCRIPTS.size(); version++) {
			String script = Resources.read(database.dialect().script(SCRIPTS.get(version)));
			for (String sql : statementsOf(database.tables().apply(script))) {
				session.execute(sql);
			}
		}
	}

	/** Cuts a script at its semicolons, and leaves its comments out. */
	static String[] statementsOf(String script) {
		return StringUtils.tokenizeToStringArray(COMMENT.matcher(script).replaceAll(""), ";");
	}

	private long version(Session session) throws SQLException {
		TableNames tables = database.tables();
		boolean exists = session.sql(switch (database.dialect()) {
			case POSTGRESQL -> "SELECT to_regclass(:table) IS NOT NULL";
			case MYSQL ->
				"SELECT count(*) FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_SCHEMA = :schema AND TABLE_NAME = :name";
			case H2 ->
				"SELECT count(*) FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_SCHEMA = :schema AND upper(TABLE_NAME) = upper(:name)";
		})
			.with("table", tables.apply("QRTZ_SCHEMA_VERSION"))
			.with("schema", tables.schema())
			.with("name", tables.applyPrefix("QRTZ_SCHEMA_VERSION"))
			.list((row) -> row.getBoolean(1))
			.get(0);
		return exists ? session.sql("SELECT coalesce(max(version), 0) FROM QRTZ_SCHEMA_VERSION").number() : 0;
	}

	/** Flyway would call a database unsupported when only its module is missing. */
	private void requireFlyway(List<String> missing) {
		requireModule("flyway-core", "org.flywaydb.core.Flyway", missing);
		if (database.dialect() == Dialect.POSTGRESQL) {
			requireModule("flyway-database-postgresql", "org.flywaydb.database.postgresql.PostgreSQLDatabaseType",
					missing);
		}
		if (database.dialect() == Dialect.MYSQL) {
			requireModule("flyway-mysql", "org.flywaydb.database.mysql.MySQLDatabaseType", missing);
		}
	}

	private static void requireModule(String module, String type, List<String> missing) {
		if (!ClassUtils.isPresent(type, Schema.class.getClassLoader())) {
			throw new ConfigurationException(
					"Quartet needs org.flywaydb:" + module + " to migrate its tables, and it is not on the class path.",
					"Remove its exclusion from the build, or " + byHand(missing));
		}
	}

	private ConfigurationException denied(Exception failure, List<String> missing) {
		return new ConfigurationException(
				"The database login may not create or change the scheduler's tables ("
						+ database.tables().apply("QRTZ_*") + "): "
						+ NestedExceptionUtils.getMostSpecificCause(failure).getMessage(),
				"Grant it that right, or have a login that has it " + byHand(missing), failure);
	}

	private static String byHand(List<String> missing) {
		return "apply these scripts from the quartet-db jar in order: " + String.join(", ", missing);
	}

}
