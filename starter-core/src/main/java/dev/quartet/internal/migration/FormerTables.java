package dev.quartet.internal.migration;

import java.sql.SQLException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import dev.quartet.ConfigurationException;
import dev.quartet.internal.definition.JobCatalog;
import dev.quartet.internal.jdbc.Database;
import dev.quartet.internal.jdbc.Keys;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.jdbc.SqlErrors;
import dev.quartet.internal.jdbc.TableNames;
import dev.quartet.internal.jdbc.Timeouts;
import org.jspecify.annotations.Nullable;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;

/**
 * Quartet 0.1 took only the URL and login from a pool other than HikariCP, so its tables
 * may be in another schema than the pool's.
 */
public final class FormerTables {

	private static final Pattern POSTGRES_PATH = Pattern.compile("[?&]currentSchema=|search_path");

	private static final Pattern MYSQL_DATABASE = Pattern.compile("//[^/?]*/([^?]+)");

	private final Database database;

	private final JobCatalog catalog;

	public FormerTables(Database database, JobCatalog catalog) {
		this.database = database;
		this.catalog = catalog;
	}

	/** Refuses to create new tables if this scheduler's are in that other schema. */
	public void refuseToLeaveBehind() throws SQLException, JobPersistenceException {
		TableNames tables = database.tables();
		String schema = new Schema(database).exists() ? null : database.transaction(Timeouts.LONG, this::formerSchema);
		if (schema == null || schema.equals(tables.schema())) {
			return;
		}
		String former = tables.quoted(schema) + "." + tables.prefix();
		if (holdsThisScheduler(new Database(database.connections(), database.schedulerName(), former))) {
			throw new ConfigurationException(
					"This scheduler has tables in the schema " + tables.quoted(schema) + ", but the application's pool "
							+ "leads to " + tables.quoted(tables.schema()) + ", where it would start with empty ones.",
					"Set spring.quartz.properties.org.quartz.jobStore.tablePrefix to " + former
							+ " to keep its jobs and runs, or to " + tables.apply("QRTZ_")
							+ " for a separate scheduler.");
		}
	}

	/** Another application may have the same scheduler name, but it has other jobs. */
	private boolean holdsThisScheduler(Database former) throws SQLException, JobPersistenceException {
		try {
			return new Schema(former).exists() && former.transaction(Timeouts.LONG, (session) -> {
				List<JobKey> declared = session.sql(
						"SELECT item_group AS job_group, item_name AS job_name FROM QRTZ_DECLARATIONS WHERE sched_name = :sched AND kind = 'JOB'")
					.list(Keys::job);
				return declared.isEmpty()
						? session.sql("SELECT count(*) FROM QRTZ_JOB_DETAILS WHERE sched_name = :sched").number() > 0
						: declared.stream().anyMatch((job) -> catalog.detail(job) != null);
			});
		}
		catch (SQLException ex) {
			if (SqlErrors.isDenied(ex)) {
				return false;
			}
			throw ex;
		}
	}

	/** Returns where the URL and the login alone lead. */
	private @Nullable String formerSchema(Session session) throws SQLException {
		String url = session.connection().getMetaData().getURL();
		return switch (session.dialect()) {
			case POSTGRESQL -> formerPostgresSchema(session, POSTGRES_PATH.matcher(url).find());
			case MYSQL -> {
				Matcher named = MYSQL_DATABASE.matcher(url);
				yield named.find() ? named.group(1) : null;
			}
			case H2 -> "PUBLIC";
		};
	}

	/** The search path is changed only for this transaction. */
	private static @Nullable String formerPostgresSchema(Session session, boolean pathInUrl) throws SQLException {
		session
			.sql("""
					SELECT set_config('search_path', CASE WHEN :inUrl THEN reset_val ELSE coalesce((
					  SELECT substr(setting, length('search_path=') + 1) FROM pg_db_role_setting, unnest(setconfig) AS c(setting)
					  WHERE setting LIKE 'search_path=%' AND setrole IN (0, (SELECT oid FROM pg_roles WHERE rolname = session_user))
					    AND setdatabase IN (0, (SELECT oid FROM pg_database WHERE datname = current_database()))
					  ORDER BY setrole DESC, setdatabase DESC LIMIT 1), boot_val) END, true)
					FROM pg_settings WHERE name = 'search_path'""")
			.with("inUrl", pathInUrl)
			.exists();
		return session.sql("SELECT current_schema()").strings().get(0);
	}

}
