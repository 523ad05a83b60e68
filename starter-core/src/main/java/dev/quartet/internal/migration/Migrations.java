package dev.quartet.internal.migration;

import java.io.Reader;
import java.io.StringReader;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Set;

import javax.sql.DataSource;

import dev.quartet.internal.jdbc.Database;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.support.Resources;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.ResourceProvider;
import org.flywaydb.core.api.resource.LoadableResource;
import org.jspecify.annotations.Nullable;

import org.springframework.aop.support.AopUtils;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/**
 * Applies the scripts with Flyway. No other class uses it, so tables that are up to date
 * need no Flyway on the class path.
 */
final class Migrations {

	private final Database database;

	Migrations(Database database) {
		this.database = database;
	}

	/** Applies all that are missing in the session's transaction. */
	void applyIn(Session session) throws SQLException {
		Connection connection = session.connection();
		// Flyway changes the search path and role, and changes them back later. Behind a
		// pooler, separate transactions would leave the change to other clients.
		Connection pinned = (Connection) Proxy.newProxyInstance(getClass().getClassLoader(),
				new Class<?>[] { Connection.class },
				(proxy, method, arguments) -> Set.of("commit", "setAutoCommit", "close").contains(method.getName())
						? null : AopUtils.invokeJoinpointUsingReflection(connection, method, arguments));
		flyway(new SingleConnectionDataSource(pinned, false)).migrate();
		// Flyway restores these two by setting them. Reset those that have the default.
		session.sql("""
				SELECT (SELECT set_config('search_path', NULL, false) FROM pg_settings
				        WHERE name = 'search_path' AND setting = reset_val),
				       (SELECT set_config('role', 'none', false) WHERE current_user = session_user)""").update();
	}

	/** A script that broke off stays on record as failed. Each can be run again. */
	void applyWithoutTransaction() {
		Flyway flyway = flyway(database.connections().pool());
		if (Arrays.stream(flyway.info().all()).anyMatch((script) -> script.getState().isFailed())) {
			flyway.repair();
		}
		flyway.migrate();
	}

	private Flyway flyway(DataSource connections) {
		return Flyway.configure(getClass().getClassLoader())
			.dataSource(connections)
			.defaultSchema(database.tables().schema())
			.table(database.tables().prefix() + "quartet_migrations")
			.baselineOnMigrate(true)
			.baselineVersion("0")
			.placeholderReplacement(false)
			// A script's checksum covers the schema's name, which a restored backup may
			// not share.
			.validateOnMigrate(false)
			// An empty provider, or Flyway would find the application's Java migrations.
			.javaMigrationClassProvider(List::of)
			.skipDefaultCallbacks(true)
			.resourceProvider(new Scripts())
			.load();
	}

	/** The scripts with this scheduler's table names in them. */
	private final class Scripts implements ResourceProvider {

		@Override
		public @Nullable LoadableResource getResource(String name) {
			return null;
		}

		@Override
		public Collection<LoadableResource> getResources(String prefix, String[] suffixes) {
			return Schema.SCRIPTS.stream()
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
			String sql = Resources.read(database.dialect().script(name));
			return new StringReader(database.tables().apply(sql));
		}

		@Override
		public String getAbsolutePath() {
			return database.dialect().script(name);
		}

		@Override
		public String getAbsolutePathOnDisk() {
			return database.dialect().script(name);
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
