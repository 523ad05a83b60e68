package dev.quartet.jdbc;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

import com.zaxxer.hikari.HikariDataSource;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import org.springframework.core.io.ClassPathResource;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

class MySqlSchemaTests {

	@ParameterizedTest
	@EnumSource(names = { "MARIADB", "MYSQL" })
	void tablesOfQuartzsOwnScriptKeepTheirRows(Engines engine) throws Exception {
		try (HikariDataSource pool = engine.newPool()) {
			ResourceDatabasePopulator script = new ResourceDatabasePopulator(
					new ClassPathResource("org/quartz/impl/jdbcjobstore/tables_mysql.sql"));
			script.setCommentPrefixes("#");
			script.execute(pool);
			JdbcTemplate sql = new JdbcTemplate(pool);
			byte[] data = { (byte) 0xAC, (byte) 0xED, 0, -1 };
			String insert = "INSERT INTO QRTZ_JOB_DETAILS VALUES ('test', ?, 'group', NULL, 'Class', '1', '0', '0', '0', ?)";
			sql.update(insert, "Müller", data);

			new Schema(Engines.open(pool, "QRTZ_")).prepare(true);

			sql.update(insert, "müller", new byte[100_000]);
			assertThat(
					sql.queryForObject("SELECT job_data FROM QRTZ_JOB_DETAILS WHERE job_name = 'Müller'", byte[].class))
				.isEqualTo(data);
		}
	}

	@ParameterizedTest
	@EnumSource(names = { "MARIADB", "MYSQL" })
	void migrationThatBrokeOffIsFinishedByNodesThatStartTogether(Engines engine) throws Exception {
		ExecutorService nodes = Executors.newFixedThreadPool(3);
		try (HikariDataSource pool = engine.newPool()) {
			JdbcTemplate sql = new JdbcTemplate(pool);
			sql.execute("CREATE TABLE jobs_FIRED_TRIGGERS (in_the_way integer PRIMARY KEY)");
			assertThatThrownBy(() -> new Schema(Engines.open(pool, "jobs_")).prepare(true))
				.hasMessageContaining("V1__");
			sql.execute("DROP TABLE jobs_FIRED_TRIGGERS");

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
			String folder = "dev/quartet/db/" + database.dialect().folder();
			assertThatThrownBy(() -> new Schema(database).prepare(false))
				.hasMessageContaining(folder + "/V1__quartz_tables.sql");
			Resource[] scripts = new PathMatchingResourcePatternResolver()
				.getResources("classpath*:" + folder + "/*.sql");
			Arrays.sort(scripts, Comparator.comparing(Resource::getFilename));
			for (int pass = 0; pass < 2; pass++) {
				ResourceDatabasePopulator client = new ResourceDatabasePopulator(scripts);
				// As in a command-line client, MySQL's executable comments reach the
				// server.
				client.setBlockCommentStartDelimiter("/* ");
				client.execute(pool);
			}
			new Schema(database).prepare(false);
		}
	}

}
