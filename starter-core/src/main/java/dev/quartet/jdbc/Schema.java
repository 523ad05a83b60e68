package dev.quartet.jdbc;

import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

import dev.quartet.ConfigurationException;
import org.quartz.JobPersistenceException;

import org.springframework.core.NestedExceptionUtils;
import org.springframework.util.ClassUtils;

/**
 * Brings the tables to the version that this code needs, and never drops anything.
 */
public final class Schema {

	/** The migrations of every dialect, in order. The position is the version. */
	static final List<String> SCRIPTS = List.of("V1__quartz_tables.sql", "V2__quartet_tables.sql",
			"V3__operations.sql");

	private static final Duration MIGRATION_WAIT = Duration.ofMinutes(11);

	private static final String POSTGRES_DENIED = "42501";

	private static final int MYSQL_DENIED = 1142;

	private final Database database;

	public Schema(Database database) {
		this.database = database;
	}

	/** Checks the tables' version and, if allowed, applies the missing migrations. */
	public void prepare(boolean migrate) throws SQLException, JobPersistenceException {
		if (database.dialect() == Dialect.H2) {
			database.statement(Patience.PATIENT, Work.of(H2Files::checkOutlivesInterrupts));
		}
		bringUpToDate(migrate);
		if (database.dialect() == Dialect.MYSQL && database.statement(Patience.PATIENT, this::hasAscendingPriorities)) {
			database.statements().addLayer("ascending");
		}
	}

	private void bringUpToDate(boolean migrate) throws SQLException, JobPersistenceException {
		int version = (int) (long) database.statement(Patience.BRIEF, this::version);
		if (version > SCRIPTS.size()) {
			throw new ConfigurationException(
					"The scheduler's tables are at version " + version + ", but this Quartet knows only versions up to "
							+ SCRIPTS.size() + ".",
					"Upgrade Quartet to the release that migrated them, or a later one.");
		}
		List<String> missing = new ArrayList<>(
				SCRIPTS.subList(version, SCRIPTS.size()).stream().map(database.dialect()::script).toList());
		if (database.dialect() == Dialect.MYSQL && new AdoptedTables(database).needConversion()) {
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
				migrate(missing);
			}
			catch (SQLException | RuntimeException ex) {
				if (isDenial(ex)) {
					throw denied(ex, missing);
				}
				throw ex;
			}
		}
	}

	/**
	 * Flyway's own lock does not cover its decision to baseline a schema that is in use.
	 */
	private void migrate(List<String> missing) throws SQLException {
		try (Borrowed lock = database.hold(MIGRATION_WAIT)) {
			Session session = lock.session();
			session.connection().setAutoCommit(false);
			lock.beforeReturn(
					() -> session.sql("unlock-migrations").with("schema", database.tables().schema()).strings());
			session.sql("lock-migrations").with("schema", database.tables().schema()).strings();
			if (database.dialect() == Dialect.POSTGRESQL) {
				new Migrations(database).applyIn(session);
				return;
			}
			if (!missing.equals(List.of(ConversionScript.PATH))) {
				new Migrations(database).applyWithoutTransaction();
			}
			if (missing.contains(ConversionScript.PATH)) {
				new AdoptedTables(database).convert();
			}
		}
	}

	private long version(Session session) throws SQLException {
		TableNames tables = database.tables();
		boolean exists = session.sql("has-schema-version")
			.with("table", tables.apply("QRTZ_SCHEMA_VERSION"))
			.with("schema", tables.schema())
			.with("name", tables.applyPrefix("QRTZ_SCHEMA_VERSION"))
			.list((row) -> row.getBoolean(1))
			.get(0);
		return exists ? session.sql("schema-version").number() : 0;
	}

	private boolean hasAscendingPriorities(Session session) throws SQLException {
		return session.sql("has-ascending-priorities")
			.with("schema", database.tables().schema())
			.with("table", database.tables().applyPrefix("QRTZ_TRIGGERS"))
			.number() > 0;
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

	private static boolean isDenial(Exception failure) {
		return NestedExceptionUtils.getMostSpecificCause(failure) instanceof SQLException cause
				&& (POSTGRES_DENIED.equals(cause.getSQLState()) || cause.getErrorCode() == MYSQL_DENIED);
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
