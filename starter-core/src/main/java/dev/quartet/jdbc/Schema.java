package dev.quartet.jdbc;

import java.io.Reader;
import java.io.StringReader;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;

import javax.sql.DataSource;

import dev.quartet.ConfigurationException;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.ResourceProvider;
import org.flywaydb.core.api.resource.LoadableResource;
import org.jspecify.annotations.Nullable;
import org.quartz.JobPersistenceException;

import org.springframework.core.io.ClassPathResource;

/**
 * Brings the tables to the version that this code needs, and never drops anything.
 */
public final class Schema {

	/** The migrations of every dialect, in order. The position is the version. */
	private static final List<String> SCRIPTS = List.of("V1__quartz_tables.sql", "V2__quartet_tables.sql",
			"V3__operations.sql");

	private static final Duration MIGRATION_WAIT = Duration.ofMinutes(11);

	private final Database database;

	public Schema(Database database) {
		this.database = database;
	}

	/** Checks the tables' version and, if allowed, applies the missing migrations. */
	public void prepare(boolean migrate) throws SQLException, JobPersistenceException {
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
				SCRIPTS.subList(version, SCRIPTS.size()).stream().map(this::path).toList());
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
		// H2 has no named locks, and its nodes are in one JVM.
		synchronized ((database.dialect() == Dialect.H2) ? Schema.class : this) {
			migrate(missing);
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
				OneTransaction.run(session, (pinned) -> flyway(pinned).migrate());
				return;
			}
			if (!missing.equals(List.of(ConversionScript.PATH))) {
				migrateWithoutTransaction();
			}
			if (missing.contains(ConversionScript.PATH)) {
				new AdoptedTables(database).convert();
			}
		}
	}

	/** A script that broke off stays on record as failed. Each can be run again. */
	private void migrateWithoutTransaction() {
		Flyway flyway = flyway(database.connections().pool());
		if (Arrays.stream(flyway.info().all()).anyMatch((script) -> script.getState().isFailed())) {
			flyway.repair();
		}
		flyway.migrate();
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

	private Flyway flyway(DataSource connections) {
		return Flyway.configure(getClass().getClassLoader())
			.dataSource(connections)
			.defaultSchema(database.tables().schema())
			.table(database.tables().prefix() + "quartet_migrations")
			.baselineOnMigrate(true)
			.baselineVersion("0")
			.placeholderReplacement(false)
			// An empty provider, or Flyway would find the application's Java migrations.
			.javaMigrationClassProvider(List::of)
			.skipDefaultCallbacks(true)
			.resourceProvider(new Scripts())
			.load();
	}

	private String path(String script) {
		return "dev/quartet/db/" + database.dialect().folder() + "/" + script;
	}

	/** The scripts with this scheduler's table names in them. */
	private final class Scripts implements ResourceProvider {

		@Override
		public @Nullable LoadableResource getResource(String name) {
			return null;
		}

		@Override
		public Collection<LoadableResource> getResources(String prefix, String[] suffixes) {
			return SCRIPTS.stream()
				.filter((name) -> name.startsWith(prefix))
				.<LoadableResource>map(Script::new)
				.toList();
		}

	}

	private final class Script extends LoadableResource {

		private final String name;

		Script(String name) {
			this.name = name;
		}

		@Override
		public Reader read() {
			String sql = Statements.read(new ClassPathResource(path(name), Schema.class.getClassLoader()));
			return new StringReader(database.tables().apply(sql));
		}

		@Override
		public String getAbsolutePath() {
			return path(name);
		}

		@Override
		public String getAbsolutePathOnDisk() {
			return path(name);
		}

		@Override
		public String getFilename() {
			return name;
		}

		@Override
		public String getRelativePath() {
			return name;
		}

	}

}
