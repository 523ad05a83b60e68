package dev.quartet.classpath;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;

import dev.quartet.ConfigurationException;
import dev.quartet.testbed.Database;
import dev.quartet.testbed.TestPostgres;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.migration.BaseJavaMigration;
import org.flywaydb.core.api.migration.Context;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.io.DefaultResourceLoader;
import org.springframework.jdbc.core.JdbcTemplate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Boot's classic starter has the Flyway auto-configuration, and Quartet brings Flyway.
 */
@Tag("extended")
class ClassicStarterTests {

	private static final String ORDERS = "CREATE TABLE orders (id integer);";

	private final Database database = TestPostgres.newDatabase();

	private final JdbcTemplate sql = new JdbcTemplate(database.dataSource());

	@TempDir
	Path resources;

	@Test
	void applicationWithoutMigrationsStartsOnASchemaInUse() throws IOException {
		sql.execute(ORDERS);
		try (ConfigurableApplicationContext app = application().run()) {
			assertThat(app.getBeansOfType(Flyway.class)).isEmpty();
		}
		assertThat(ownTables()).containsExactly("orders");
	}

	@Test
	void liquibaseStaysTheOnlyTool() throws IOException {
		write("changelog.sql", "--liquibase formatted sql\n--changeset shop:1\n" + ORDERS);
		application()
			.run("--spring.liquibase.enabled=true", "--spring.liquibase.change-log=classpath:changelog.sql",
					"--spring.liquibase.analytics-enabled=false")
			.close();
		assertThat(ownTables()).containsExactlyInAnyOrder("orders", "databasechangelog", "databasechangeloglock");
	}

	@Test
	void scriptsThatAnotherToolMayOwnRunOnlyOnceTheApplicationSaysSo() throws IOException {
		write("db/migration/V1__orders.sql", ORDERS);
		assertThatThrownBy(application()::run).isInstanceOf(ConfigurationException.class)
			.hasMessageContainingAll("db/migration", "spring.flyway.enabled");
		assertThat(ownTables()).isEmpty();
		application().run("--spring.flyway.enabled=true").close();
		assertThat(ownTables()).containsExactlyInAnyOrder("orders", "flyway_schema_history");
	}

	@Test
	void flywayThatIsConfiguredByAPropertyRuns() throws IOException {
		write("shop/V1__orders.sql", ORDERS);
		application().run("--spring.flyway.locations=classpath:shop").close();
		assertThat(ownTables()).containsExactlyInAnyOrder("orders", "flyway_schema_history");
	}

	@Test
	void flywayThatIsConfiguredByABeanRuns() throws IOException {
		application().sources(V1__Orders.class).run().close();
		assertThat(ownTables()).containsExactlyInAnyOrder("orders", "flyway_schema_history");
	}

	/** As after AOT processing, the property comes once the beans have been chosen. */
	@Test
	void flywayThatIsConfiguredTooLateStopsStartUp() throws IOException {
		SpringApplicationBuilder application = application()
			.initializers((context) -> context.addBeanFactoryPostProcessor(
					(beans) -> TestPropertyValues.of("spring.flyway.locations=classpath:shop").applyTo(context)));

		assertThatThrownBy(application::run).hasStackTraceContaining("again with spring.flyway.enabled=true");
	}

	private SpringApplicationBuilder application() throws IOException {
		ClassLoader loader = new URLClassLoader(new URL[] { resources.toUri().toURL() }, getClass().getClassLoader());
		return new SpringApplicationBuilder(new DefaultResourceLoader(loader), Shop.class).web(WebApplicationType.NONE)
			.bannerMode(Banner.Mode.OFF)
			.registerShutdownHook(false)
			.properties("spring.liquibase.enabled=false")
			.properties(database.properties());
	}

	private void write(String name, String text) throws IOException {
		Files.createDirectories(resources.resolve(name).getParent());
		Files.writeString(resources.resolve(name), text);
	}

	private List<String> ownTables() {
		return sql.queryForList("SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND tablename !~ '^qrtz_'",
				String.class);
	}

	@EnableAutoConfiguration
	static class Shop {

	}

	/** Flyway reads the version from the class's name. */
	static class V1__Orders extends BaseJavaMigration {

		@Override
		public void migrate(Context context) throws SQLException {
			try (Statement statement = context.getConnection().createStatement()) {
				statement.execute(ORDERS);
			}
		}

	}

}
