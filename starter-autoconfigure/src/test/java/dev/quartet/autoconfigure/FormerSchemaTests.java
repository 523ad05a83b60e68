package dev.quartet.autoconfigure;

import java.util.List;

import dev.quartet.testbed.Database;
import dev.quartet.testbed.TestMariaDb;
import org.apache.commons.dbcp2.BasicDataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import org.springframework.jdbc.core.JdbcTemplate;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Quartet 0.1 put its tables where the URL and login alone lead, unless the pool was
 * HikariCP.
 */
@Tag("extended")
class FormerSchemaTests {

	private static final String PREFIX = "spring.quartz.properties.org.quartz.jobStore.tablePrefix=";

	private final TestApps apps = new TestApps();

	private final BasicDataSource pool = new BasicDataSource();

	@AfterEach
	void close() throws Exception {
		apps.close();
		pool.close();
	}

	@Test
	void tablesInTheLoginsDefaultSchemaAreNotLeftBehind() {
		apps.app(Echo.class).start().close();
		apps.sql().execute("CREATE SCHEMA shop");
		pool.setConnectionProperties("currentSchema=shop");

		assertThat(onPool(Echo.class, apps.database()).refusal()).hasMessageContainingAll("tablePrefix",
				"\"public\".qrtz_", "\"shop\".qrtz_");
		assertThat(apps.sql().queryForList("SELECT 1 FROM pg_tables WHERE schemaname = 'shop'")).isEmpty();
		Echo.runIn(onPool(Echo.class, apps.database()).with(PREFIX + "\"public\".qrtz_").start());
		Echo.runIn(onPool(Echo.class, apps.database()).with(PREFIX + "\"shop\".qrtz_").start());
	}

	@Test
	void tablesInTheSchemaOfTheUrlAreNotLeftBehind() {
		apps.sql().execute("CREATE SCHEMA shop; CREATE SCHEMA jobs");
		Database inJobs = apps.database().withParameter("currentSchema", "jobs");
		apps.app(Echo.class).with(inJobs.properties()).start().close();
		pool.setConnectionInitSqls(List.of("SET search_path = shop"));

		assertThat(onPool(Echo.class, inJobs).refusal()).hasMessageContaining("\"jobs\".qrtz_");
	}

	@Test
	void tablesInTheMariaDbDatabaseOfTheUrlAreNotLeftBehind() {
		Database former = TestMariaDb.newDatabase();
		apps.withoutDatabase(Echo.class).with(former.properties()).start().close();
		Database shop = TestMariaDb.newDatabase();
		pool.setDefaultCatalog(shop.name());

		assertThat(onPool(Echo.class, former).refusal()).hasMessageContaining("`" + former.name() + "`.QRTZ_");
		assertThat(new JdbcTemplate(shop.dataSource()).queryForList("SHOW TABLES")).isEmpty();
	}

	@Test
	void separateSchedulersInOtherSchemasStart() {
		apps.app(Echo.class).start().close();
		apps.sql().execute("CREATE SCHEMA shop; CREATE SCHEMA staging");
		pool.setConnectionProperties("currentSchema=shop");

		onPool(Notes.class, apps.database()).start();
		apps.app(Echo.class).with("spring.datasource.hikari.schema=staging").start();
		assertThat(apps.sql()
			.queryForList("SELECT schemaname FROM pg_tables WHERE tablename = 'qrtz_triggers'", String.class))
			.containsExactlyInAnyOrder("public", "shop", "staging");
	}

	private TestApps.App onPool(Class<?> jobs, Database database) {
		pool.setUrl(database.url());
		pool.setUsername(database.username());
		pool.setPassword(database.password());
		return apps.withoutDatabase(jobs).withBean("dataSource", pool);
	}

}
