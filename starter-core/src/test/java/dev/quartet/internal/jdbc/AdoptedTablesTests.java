package dev.quartet.internal.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

import com.zaxxer.hikari.HikariDataSource;
import dev.quartet.ConfigurationException;
import dev.quartet.internal.migration.ConversionScript;
import dev.quartet.internal.migration.Schema;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.quartz.impl.jdbcjobstore.StdRowLockSemaphore;

import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

/**
 * Start-up on tables from Quartz's own script for MySQL.
 */
@Tag("slow")
class AdoptedTablesTests {

	private static final String STOCK = "org/quartz/impl/jdbcjobstore/tables_mysql_innodb.sql";

	private static final Duration PATIENCE = Duration.ofMinutes(3);

	private static final String JOB = "INSERT INTO QRTZ_JOB_DETAILS VALUES (?, ?, 'group', NULL, 'Class', '1', '0', '0', '0', ?)";

	private HikariDataSource pool;

	private JdbcTemplate sql;

	@AfterEach
	void closePool() {
		if (pool != null) {
			pool.close();
		}
	}

	@ParameterizedTest
	@EnumSource(names = { "MARIADB", "MYSQL" })
	void rowsStayTogetherHoweverTheySpellEachOthersNames(Engines engine) throws Exception {
		open(engine);
		sql.execute("ALTER DATABASE CHARACTER SET latin1");
		Engines.applyByHand(pool, "org/quartz/impl/jdbcjobstore/tables_mysql.sql");
		byte[] data = { (byte) 0xAC, (byte) 0xED, 0, -1 };
		sql.update(JOB, "TEST", "Müller", data);
		sql.update(JOB, "Other", "Müller", data);
		sql.update("INSERT INTO QRTZ_CALENDARS VALUES ('test', 'Days', ?)", (Object) data);
		sql.update("INSERT INTO QRTZ_TRIGGERS VALUES ('Test', 't', 'g', 'MÜLLER ', 'Group', NULL, 1, 1, 5, 'WAITING', "
				+ "'CRON', 1, 0, 'days', 0, NULL)");
		sql.update("INSERT INTO QRTZ_CRON_TRIGGERS VALUES ('Test', 't', 'g', '0 0 * * * ?', 'UTC')");

		start(true);

		sql.update(JOB, "test", "müller", new byte[100_000]);
		sql.update(JOB, "test", "🎻".repeat(200), null);
		assertThat(sql.queryForObject("SELECT j.job_data FROM QRTZ_TRIGGERS t "
				+ "JOIN QRTZ_JOB_DETAILS j USING (sched_name, job_group, job_name) "
				+ "JOIN QRTZ_CALENDARS c USING (sched_name, calendar_name) "
				+ "JOIN QRTZ_CRON_TRIGGERS d USING (sched_name, trigger_group, trigger_name) WHERE sched_name = 'test'",
				byte[].class))
			.isEqualTo(data);
		assertThat(sql.queryForList("SELECT sched_name FROM QRTZ_JOB_DETAILS WHERE job_name = 'Müller'", String.class))
			.containsExactlyInAnyOrder("test", "Other");
	}

	@ParameterizedTest
	@EnumSource(names = { "MARIADB", "MYSQL" })
	void conversionWaitsForStocksLockAndGivesWayToItWhileAReaderIsInTheWay(Engines engine) throws Exception {
		openStockTables(engine);
		sql.update(JOB, "test", "report", null);
		sql.update("INSERT INTO QRTZ_LOCKS VALUES ('test', 'TRIGGER_ACCESS')");
		FutureTask<Boolean> start = starting();
		try (Connection backup = pool.getConnection(); Connection stock = pool.getConnection()) {
			backup.setAutoCommit(false);
			stock.setAutoCommit(false);
			execute(backup, "SELECT * FROM QRTZ_JOB_DETAILS");
			beginAsStock(stock);
			new Thread(start).start();

			awaitStatement("SELECT 1 FROM %QRTZ_LOCKS%FOR UPDATE");
			finishAsStock(stock);
			for (int round = 0; round < 2; round++) {
				awaitStatement("ALTER TABLE QRTZ_TRIGGERS DROP FOREIGN%", "ALTER TABLE QRTZ_JOB_DETAILS%");
				beginAsStock(stock);
				finishAsStock(stock);
			}
			assertThat(start).isNotDone();
			backup.rollback();
		}
		start.get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
		start(false);
		assertThat(sql.queryForObject("SELECT description FROM QRTZ_JOB_DETAILS", String.class)).isEqualTo("+++");
	}

	@ParameterizedTest
	@ValueSource(strings = { "QRTZ_PAUSED_TRIGGER_GRPS SELECT 'test', seq FROM seq_1_to_100001",
			"QRTZ_CALENDARS SELECT 'test', seq, repeat('x', 65000) FROM seq_1_to_1540" })
	void largeTablesAreConvertedOnlyWhenNoNodeChecksIn(String rows) throws Exception {
		openStockTables(Engines.MARIADB);
		sql.update("INSERT INTO " + rows);
		sql.update("INSERT INTO QRTZ_SCHEDULER_STATE VALUES ('other', 'stock', 0, 1000)");
		List<Map<String, Object>> before = definitions();
		FutureTask<Boolean> start = starting();
		checkInAgo(0);
		new Thread(start).start();
		await().atMost(PATIENCE).until(() -> checkInAgo(0) && start.isDone());
		assertThatThrownBy(start::get).hasCauseInstanceOf(ConfigurationException.class)
			.hasMessageContainingAll("more than 100000 rows or 100 MB", ConversionScript.PATH);
		assertThat(definitions()).isEqualTo(before);

		checkInAgo(7_500);
		start(true);
		start(false);
	}

	@Test
	void stockWaitsThroughAConversionThatTakesLongerThanATransactionMayIdle() throws Exception {
		openStockTables(Engines.MARIADB);
		sql.update(JOB, "TEST", "report", null);
		sql.update("INSERT INTO QRTZ_LOCKS VALUES ('test', 'TRIGGER_ACCESS')");
		sql.execute("CREATE TRIGGER slow BEFORE UPDATE ON QRTZ_JOB_DETAILS FOR EACH ROW DO sleep(10)");
		FutureTask<Boolean> start = starting();
		new Thread(start).start();
		awaitStatement("DO sleep%");

		try (Connection stock = pool.getConnection()) {
			stock.setAutoCommit(false);
			new StdRowLockSemaphore("QRTZ_", "test", null).obtainLock(stock, "TRIGGER_ACCESS");
			assertThat(sql.queryForObject("SELECT sched_name FROM QRTZ_JOB_DETAILS", String.class)).isEqualTo("test");
			stock.rollback();
		}
		start.get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
	}

	/** A crash leaves the first table converted, and an online tool the large ones. */
	@ParameterizedTest
	@CsvSource({ "MARIADB, QRTZ_JOB_DETAILS", "MYSQL, QRTZ_JOB_DETAILS", "MARIADB, QRTZ_TRIGGERS" })
	void startUpFinishesAConversionThatWasBegun(Engines engine, String converted) throws Exception {
		openStockTables(engine);
		sql.update(JOB, "test", "report", null);
		sql.update("INSERT INTO QRTZ_TRIGGERS VALUES ('test', 't', 'g', 'REPORT', 'group', NULL, 1, 1, 5, 'WAITING', "
				+ "'CRON', 1, 0, NULL, 0, NULL)");
		ConversionScript script = ConversionScript.read(Engines.open(pool, "QRTZ_").tables());
		try (Connection connection = pool.getConnection()) {
			for (String preparation : script.preparations()) {
				execute(connection, preparation);
			}
		}
		script.changes()
			.stream()
			.filter((change) -> change.copies() && change.table().equals(converted))
			.forEach((change) -> sql.execute(change.sql()));

		start(true);

		start(false);
		assertThat(sql.queryForObject("SELECT job_name FROM QRTZ_TRIGGERS FORCE INDEX (quartet_by_job) "
				+ "JOIN QRTZ_JOB_DETAILS FORCE INDEX (quartet_bare_key) USING (sched_name, job_group, job_name)",
				String.class))
			.isEqualTo("report");
	}

	@Test
	void foreignKeyOfTheApplicationIsNamedBeforeAnythingChanges() throws Exception {
		openStockTables(Engines.MARIADB);
		sql.execute("CREATE TABLE job_notes (s varchar(120), n varchar(190), g varchar(190), "
				+ "FOREIGN KEY (s, n, g) REFERENCES QRTZ_JOB_DETAILS (sched_name, job_name, job_group))");
		List<Map<String, Object>> before = definitions();
		assertThatThrownBy(() -> start(true)).isInstanceOf(ConfigurationException.class)
			.hasMessageContaining("foreign keys to them: job_notes.");
		assertThat(definitions()).isEqualTo(before);
	}

	@Test
	void loginThatMayNotAlterIsToldWhichScriptToHaveApplied() throws Exception {
		openStockTables(Engines.MARIADB);
		String name = sql.queryForObject("SELECT database()", String.class);
		String login = "'" + name + "'@'%'";
		sql.execute("CREATE USER " + login + " IDENTIFIED BY '" + pool.getPassword() + "'");
		sql.execute("GRANT SELECT, INSERT, UPDATE, DELETE, CREATE, INDEX ON " + name + ".* TO " + login);
		Engines.applyByHand(pool, "dev/quartet/db/mysql/*.sql");
		try (HikariDataSource limited = new HikariDataSource()) {
			limited.setJdbcUrl(pool.getJdbcUrl());
			limited.setUsername(name);
			limited.setPassword(pool.getPassword());
			assertThatThrownBy(() -> new Schema(Engines.open(limited, "QRTZ_")).prepare(true))
				.isInstanceOf(ConfigurationException.class)
				.hasMessageContainingAll("ALTER command denied", ConversionScript.PATH);
			sql.execute("GRANT ALTER ON " + name + ".* TO " + login);
			limited.getHikariPoolMXBean().softEvictConnections();
			new Schema(Engines.open(limited, "QRTZ_")).prepare(true);
		}
		start(false);
	}

	@Test
	void tablesThatStockCreatesAnewAreConvertedAgainAtStartUpOrByHand() throws Exception {
		open(Engines.MARIADB);
		start(true);
		List<Map<String, Object>> own = definitions();

		Engines.applyByHand(pool, STOCK);
		assertThat(definitions()).isNotEqualTo(own);
		start(true);
		assertThat(definitions()).isEqualTo(own);

		Engines.applyByHand(pool, STOCK);
		assertThatThrownBy(() -> start(false)).hasMessageEndingWith(": " + ConversionScript.PATH);
		Engines.applyByHand(pool, ConversionScript.PATH);
		start(false);
		assertThat(definitions()).isEqualTo(own);
	}

	@Test
	void tablesInAnotherDatabaseAreConvertedAndConnectionsKeepTheirOwn() throws Exception {
		openStockTables(Engines.MARIADB);
		try (HikariDataSource elsewhere = Engines.MARIADB.newPool()) {
			elsewhere.setMaximumPoolSize(Connections.MIN_POOL_SIZE);
			String home = new JdbcTemplate(elsewhere).queryForObject("SELECT database()", String.class);
			String prefix = sql.queryForObject("SELECT database()", String.class) + ".QRTZ_";
			new Schema(Engines.open(elsewhere, prefix)).prepare(true);
			start(false);
			assertEveryConnectionIsIn(home, elsewhere, Connections.MIN_POOL_SIZE);
		}
	}

	private static void assertEveryConnectionIsIn(String name, HikariDataSource pool, int size) throws SQLException {
		if (size > 0) {
			try (Connection connection = pool.getConnection()) {
				assertThat(new JdbcTemplate(new SingleConnectionDataSource(connection, true))
					.queryForObject("SELECT database()", String.class)).isEqualTo(name);
				assertEveryConnectionIsIn(name, pool, size - 1);
			}
		}
	}

	private void open(Engines engine) {
		pool = engine.newPool();
		sql = new JdbcTemplate(pool);
	}

	private void openStockTables(Engines engine) throws Exception {
		open(engine);
		Engines.applyByHand(pool, STOCK);
	}

	private void start(boolean migrate) throws Exception {
		new Schema(Engines.open(pool, "QRTZ_")).prepare(migrate);
	}

	private FutureTask<Boolean> starting() {
		return new FutureTask<>(() -> {
			start(true);
			return true;
		});
	}

	private boolean checkInAgo(long millis) {
		return sql.update("UPDATE QRTZ_SCHEDULER_STATE SET last_checkin_time = ?",
				System.currentTimeMillis() - millis) == 1;
	}

	/**
	 * The columns, foreign keys and Quartet's indexes of the tables that stock has too.
	 */
	private List<Map<String, Object>> definitions() {
		return sql.queryForList(
				"""
						SELECT * FROM (
						  SELECT table_name, lower(column_name), concat_ws(' ', data_type, character_maximum_length, collation_name)
						  FROM information_schema.COLUMNS WHERE table_schema = database()
						  UNION SELECT table_name, index_name, concat_ws(' ', seq_in_index, lower(column_name), collation, non_unique)
						  FROM information_schema.STATISTICS WHERE table_schema = database() AND index_name REGEXP '^(PRIMARY|quartet_)'
						    AND table_name REGEXP 'QRTZ_(JOB_DETAILS|TRIGGERS|FIRED_TRIGGERS)'
						  UNION SELECT table_name, constraint_name, ''
						  FROM information_schema.REFERENTIAL_CONSTRAINTS WHERE constraint_schema = database()) parts
						WHERE table_name REGEXP 'TRIGGER|JOB_DETAILS|CALENDARS|STATE|LOCKS' ORDER BY 1, 2, 3""");
	}

	private void awaitStatement(String... patterns) {
		await().atMost(PATIENCE)
			.pollInterval(Duration.ofMillis(20))
			.until(() -> Stream.of(patterns)
				.anyMatch((pattern) -> !sql
					.queryForList("SELECT 1 FROM information_schema.PROCESSLIST WHERE db = database() AND info LIKE ?",
							pattern)
					.isEmpty()));
	}

	private static void beginAsStock(Connection stock) throws Exception {
		new StdRowLockSemaphore("QRTZ_", "test", null).obtainLock(stock, "TRIGGER_ACCESS");
		execute(stock, "SELECT * FROM QRTZ_TRIGGERS, QRTZ_JOB_DETAILS");
	}

	private static void finishAsStock(Connection stock) throws SQLException {
		execute(stock, "UPDATE QRTZ_TRIGGERS SET priority = 1");
		execute(stock, "UPDATE QRTZ_JOB_DETAILS SET description = concat_ws('', description, '+')");
		stock.commit();
	}

	private static void execute(Connection connection, String text) throws SQLException {
		try (Statement statement = connection.createStatement()) {
			statement.execute(text);
		}
	}

}
