package dev.quartet.internal.jdbc;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

import com.zaxxer.hikari.HikariDataSource;
import dev.quartet.internal.migration.Schema;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import org.springframework.jdbc.core.JdbcTemplate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

@Tag("extended")
class MySqlSchemaTests {

	@ParameterizedTest
	@EnumSource(names = { "MARIADB", "MYSQL" })
	void migrationThatBrokeOffIsFinishedByNodesThatStartTogether(Engines engine) throws Exception {
		ExecutorService nodes = Executors.newFixedThreadPool(3);
		try (HikariDataSource pool = engine.newPool()) {
			JdbcTemplate sql = new JdbcTemplate(pool);
			sql.execute("CREATE TABLE jobs_SCHEMA_VERSION (version integer PRIMARY KEY, in_the_way integer)");
			assertThatThrownBy(() -> new Schema(Engines.open(pool, "jobs_")).prepare(true))
				.hasMessageContaining("V2__");
			sql.execute("DROP TABLE jobs_SCHEMA_VERSION");

			Callable<Boolean> start = () -> {
				new Schema(Engines.open(pool, "jobs_")).prepare(true);
				return true;
			};
			for (Future<Boolean> node : nodes.invokeAll(List.of(start, start, start))) {
				node.get();
			}
			assertThat(sql.queryForList("SELECT success FROM jobs_quartet_migrations", Boolean.class))
				.containsOnly(true);
			new Schema(Engines.open(pool, "jobs_")).prepare(false);
		}
		finally {
			nodes.shutdown();
		}
	}

	@ParameterizedTest
	@EnumSource
	void scriptsCanBeAppliedByHandAndTwice(Engines engine) throws Exception {
		try (HikariDataSource pool = engine.newPool()) {
			Database database = Engines.open(pool, "QRTZ_");
			String folder = "dev/quartet/db/" + ((database.dialect() == Dialect.H2) ? "h2" : "mysql");
			assertThatThrownBy(() -> new Schema(database).prepare(false))
				.hasMessageContaining(folder + "/V1__quartz_tables.sql");
			Engines.applyByHand(pool, folder + "/*.sql");
			Engines.applyByHand(pool, folder + "/*.sql");
			new Schema(database).prepare(false);
		}
	}

}
