package dev.quartet.internal.jdbc;

import com.zaxxer.hikari.HikariDataSource;
import dev.quartet.ConfigurationException;
import dev.quartet.internal.definition.JobCatalog;
import dev.quartet.internal.migration.FormerTables;
import dev.quartet.internal.migration.Schema;
import org.junit.jupiter.api.Test;

import org.springframework.jdbc.core.JdbcTemplate;

import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

class H2FormerTablesTests {

	@Test
	void tablesInThePublicSchemaAreNotLeftBehindOnceTheyHoldAJob() throws Exception {
		try (HikariDataSource pool = Engines.H2.newPool()) {
			new Schema(Engines.open(pool, "QRTZ_")).prepare(true);
			JdbcTemplate sql = new JdbcTemplate(pool);
			sql.execute("CREATE SCHEMA shop");
			FormerTables former = new FormerTables(Engines.open(pool, "shop.QRTZ_"), new JobCatalog());
			former.refuseToLeaveBehind();

			sql.update("""
					INSERT INTO QRTZ_JOB_DETAILS (sched_name, job_name, job_group, job_class_name, is_durable,
					  is_nonconcurrent, is_update_data, requests_recovery)
					VALUES ('test', 'report', 'DEFAULT', 'Report', true, false, false, false)""");
			assertThatExceptionOfType(ConfigurationException.class).isThrownBy(former::refuseToLeaveBehind)
				.withMessageContaining("\"PUBLIC\".QRTZ_");
		}
	}

}
