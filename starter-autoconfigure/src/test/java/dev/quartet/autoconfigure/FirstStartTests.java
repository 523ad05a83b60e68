package dev.quartet.autoconfigure;

import java.time.Duration;
import java.util.UUID;

import dev.quartet.testbed.Database;
import dev.quartet.testbed.JavaProcess;
import dev.quartet.testbed.TestMariaDb;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

import org.springframework.jdbc.core.JdbcTemplate;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * What keeps Quartet from creating its tables, and the ways around it.
 */
@Tag("slow")
class FirstStartTests {

	private final String login = "app_" + UUID.randomUUID().toString().substring(0, 8);

	@RegisterExtension
	final TestApps apps = new TestApps();

	@Test
	void postgresLoginThatMayNotCreateTablesIsToldTheFix() {
		apps.sql().execute("CREATE ROLE " + login + " LOGIN PASSWORD 'secret'");
		assertThat(asLogin(apps.database()).refusal()).hasMessageContainingAll("permission denied", "Grant",
				"postgresql/V1__quartz_tables.sql");
	}

	@Test
	void mariaDbLoginThatMayNotCreateTablesIsToldTheFix() {
		Database database = TestMariaDb.newDatabase();
		new JdbcTemplate(database.dataSource()).execute("GRANT SELECT, INSERT, UPDATE, DELETE ON " + database.name()
				+ ".* TO " + login + " IDENTIFIED BY 'secret'");
		assertThat(asLogin(database).refusal()).hasMessageContainingAll("CREATE command denied", "Grant",
				"mysql/V1__quartz_tables.sql");
	}

	@Test
	void excludedFlywayModuleIsNamed() {
		assertThat(startWithout("flyway-database-postgresql")).contains("APPLICATION FAILED TO START",
				"org.flywaydb:flyway-database-postgresql", "postgresql/V1__quartz_tables.sql");
	}

	@Test
	void tablesThatAreUpToDateNeedNoFlyway() {
		apps.app().start().close();
		assertThat(startWithout("flyway")).contains(Once.STARTED);
	}

	private TestApps.App asLogin(Database database) {
		return apps.withoutDatabase().with(new Database(database.url(), login, "secret").properties());
	}

	private String startWithout(String jars) {
		try (JavaProcess app = JavaProcess.of(Once.class).without(jars).args(apps.database().properties()).start()) {
			app.awaitExit(Duration.ofMinutes(2));
			return app.output();
		}
	}

	public static final class Once {

		static final String STARTED = "The application has started";

		public static void main(String[] properties) {
			new TestApps().withoutDatabase().with(properties).start().close();
			System.out.println(STARTED);
		}

	}

}
