package dev.quartet.upgrade;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.Statement;
import java.util.List;

import dev.quartet.ConfigurationException;
import dev.quartet.Outcome;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.util.DigestUtils;

import static dev.quartet.upgrade.MixedCluster.awaitEnd;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/** The step from the released tables to the present ones, and on to later ones. */
class SchemaUpgradeTests {

	/** The released tables that have rows, and that a node's calls may write. */
	private static final List<String> TABLES = List.of("JOB_DETAILS", "TRIGGERS", "CRON_TRIGGERS", "FIRED_TRIGGERS",
			"PAUSED_TRIGGER_GRPS", "PAUSED_JOBS", "SCHEDULER_STATE", "NODES", "RUN_KEYS", "HISTORY", "DECLARATIONS");

	@ParameterizedTest
	@CsvSource(textBlock = """
			h2/V1__quartz_tables.sql, dea0fd996ea13029c37dd9c86a88c837
			h2/V2__quartet_tables.sql, dbfd9d337ccce2768ac5c62915fa813a
			h2/V3__operations.sql, 77a6bcba8fea387817d94d4fa2b4d463
			mysql/V1__quartz_tables.sql, cf9d0a44d63af8c3601e6113599dae5b
			mysql/V2__quartet_tables.sql, 21516a86966ae514d50adb95ce224c0f
			mysql/V3__operations.sql, 6cbff4ae812727a92e1dbdf4112a7da7
			postgresql/V1__quartz_tables.sql, 66d9780e176f513ef7008b41bfdb42bd
			postgresql/V2__quartet_tables.sql, fe27d20120be47b74e9e1b4402625ade
			postgresql/V3__operations.sql, 49a59efec1a71964976a58d13ce7634d
			""")
	void releasedScriptIsUnchanged(String script, String md5) throws IOException {
		String text = new ClassPathResource("dev/quartet/db/" + script).getContentAsString(StandardCharsets.UTF_8);

		assertThat(DigestUtils.md5DigestAsHex(text.replace("\r\n", "\n").getBytes(StandardCharsets.UTF_8)))
			.as("Databases have applied this script, so a change needs a new one")
			.isEqualTo(md5);
	}

	/** A statement that needed a table to itself would wait for the transaction. */
	@ParameterizedTest
	@EnumSource
	void migrationWaitsForNoOpenTransaction(Dump dump) throws Exception {
		try (Dump.Restored database = dump.restore();
				Connection open = database.dataSource().getConnection();
				Statement statement = open.createStatement()) {
			open.setAutoCommit(false);
			// At REPEATABLE READ, InnoDB would also lock the gaps in which new rows go.
			open.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
			for (String table : TABLES) {
				assertThat(statement.executeUpdate("UPDATE QRTZ_" + table + " SET sched_name = sched_name")).as(table)
					.isPositive();
			}

			try (ShopNode node = database.start(new Journal(), "another")) {
				assertThat(awaitEnd(node.jobs(), node.jobs().enqueue(new Shop.Mail("beside")).id()).outcome())
					.contains(Outcome.SUCCEEDED);
			}
			open.commit();

			assertThat(versions(database.sql())).containsExactly(2, 3, 4);
		}
	}

	@ParameterizedTest
	@EnumSource
	void laterTablesAreAcceptedOnlyIfEveryLaterScriptToleratesThisCode(Dump dump) throws Exception {
		try (Dump.Restored database = dump.restore()) {
			JdbcTemplate sql = database.sql();
			database.start(new Journal(), "another").close();
			sql.update("INSERT INTO QRTZ_SCHEMA_VERSION VALUES (5), (6)");
			sql.update("INSERT INTO QRTZ_SCHEMA_COMPATIBILITY VALUES (6, 4)");
			assertRefused(database);

			sql.update("INSERT INTO QRTZ_SCHEMA_COMPATIBILITY VALUES (5, 5)");
			assertRefused(database);

			sql.update("UPDATE QRTZ_SCHEMA_COMPATIBILITY SET oldest_version = 4 WHERE version = 5");
			try (ShopNode node = database.start(new Journal(), "another")) {
				assertThat(awaitEnd(node.jobs(), node.jobs().enqueue(new Shop.Mail("later")).id()).outcome())
					.contains(Outcome.SUCCEEDED);
			}
		}
	}

	/** Flyway has the script on record, and would not apply it again. */
	@ParameterizedTest
	@EnumSource
	void upgradeAfterGoingBackRestoresTheVersionAndDroppedTables(Dump dump) throws Exception {
		try (Dump.Restored database = dump.restore()) {
			database.start(new Journal(), "another").close();
			database.sql().update("DELETE FROM QRTZ_SCHEMA_VERSION WHERE version = 4");
			database.sql().execute("DROP TABLE QRTZ_RUNS");

			try (ShopNode node = database.start(new Journal(), "another")) {
				assertThat(versions(database.sql())).containsExactly(2, 3, 4);
				assertThat(awaitEnd(node.jobs(), node.jobs().enqueue(new Shop.Mail("again")).id()).outcome())
					.contains(Outcome.SUCCEEDED);
			}
		}
	}

	private static void assertRefused(Dump.Restored database) {
		assertThatThrownBy(() -> database.start(new Journal(), "another").close()).rootCause()
			.isInstanceOf(ConfigurationException.class)
			.hasMessageContaining("version 6");
	}

	private static List<Integer> versions(JdbcTemplate sql) {
		return sql.queryForList("SELECT version FROM QRTZ_SCHEMA_VERSION ORDER BY version", Integer.class);
	}

}
