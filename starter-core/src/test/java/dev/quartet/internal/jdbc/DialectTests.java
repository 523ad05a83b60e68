package dev.quartet.internal.jdbc;

import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

import javax.sql.DataSource;

import com.zaxxer.hikari.HikariDataSource;
import dev.quartet.ConfigurationException;
import dev.quartet.internal.migration.Schema;
import dev.quartet.internal.store.QuartzTables;
import dev.quartet.internal.support.FailureLog;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.quartz.JobKey;

import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

@Tag("extended")
class DialectTests {

	@ParameterizedTest
	@CsvSource({ "MySQL, 8.0.17, MYSQL", "MySQL, 8.4.3-log, MYSQL", "MySQL, 26.7.0, MYSQL",
			"MariaDB, 10.6.0-MariaDB, MYSQL", "MySQL, 5.5.5-10.11.19-MariaDB-0+deb12u1, MYSQL",
			"H2, 2.2.220 (2023-07-04), H2", "PostgreSQL, PostgreSQL 12.0 on x86_64-pc-linux-gnu, POSTGRESQL",
			"PostgreSQL, PostgreSQL 19beta1 compiled by gcc 8.5.0, POSTGRESQL" })
	void supportedVersionsAreRecognised(String product, String version, Dialect dialect) {
		assertThat(Dialect.of(product, version)).isEqualTo(dialect);
	}

	@ParameterizedTest
	@CsvSource({ "MySQL, 5.7.44, MySQL 5.7.44", "MySQL, 8.0.16, MySQL 8.0.16",
			"MySQL, 5.5.5-10.5.9-MariaDB, MariaDB 10.5.9", "H2, 1.4.200 (2019-10-14), H2 1.4.200",
			"PostgreSQL, PostgreSQL 11.22 compiled by gcc 12.2.0, PostgreSQL 11.22",
			"PostgreSQL, PostgreSQL 9.6.24, PostgreSQL 9.6.24", "Oracle, 19, Oracle" })
	void otherDatabasesAreRefusedWithTheSupportedOnesNamed(String product, String version, String named) {
		assertThatThrownBy(() -> Dialect.of(product, version)).isInstanceOf(ConfigurationException.class)
			.hasMessageContainingAll("does not support " + named, "PostgreSQL 12", "MySQL 8.0.17", "MariaDB 10.6",
					"H2 2.2");
	}

	@Test
	void onlyALockingQueryInAShortTransactionRefusesToWaitOnMySql() {
		SqlRenderer renderer = new SqlRenderer(Dialect.MYSQL, new TableNames("jobs", "QRTZ_", "`"));

		assertThat(renderer.render("SELECT 1 FROM QRTZ_LOCKS FOR UPDATE", SqlRenderer.Mode.NO_LOCK_WAIT).text())
			.endsWith("NOWAIT */");
		assertThat(renderer.render("SELECT 1 FROM QRTZ_LOCKS FOR UPDATE", SqlRenderer.Mode.NORMAL).text())
			.doesNotContain("NOWAIT");
		assertThat(renderer.render("SELECT 1 FROM QRTZ_LOCKS FOR UPDATE SKIP LOCKED", SqlRenderer.Mode.NO_LOCK_WAIT)
			.text()).doesNotContain("NOWAIT").contains("innodb_lock_wait_timeout = 1");
	}

	/** Every form of the statements by key, with one key and with many. */
	@ParameterizedTest
	@EnumSource
	void databaseRunsEveryStatementByKey(Engines engine) throws Exception {
		Table<String> calendars = Table.byText("QRTZ_CALENDARS", "calendar_name").withKeepIndex("PRIMARY");
		try (HikariDataSource pool = engine.newPool()) {
			if (engine != Engines.H2) {
				pool.setConnectionInitSql("SET sql_safe_updates = 1");
			}
			Database database = Engines.open(pool, "QRTZ_");
			new Schema(database).prepare(true);
			for (int count : List.of(1, 1_200)) {
				List<String> names = IntStream.range(0, count).mapToObj((number) -> "name's " + number).toList();
				database.transaction(Timeouts.LONG, SqlWork.of((session) -> {
					Function<Integer, RowBatch<String, String>> rows = (value) -> calendars
						.batch(session, names, (name) -> name)
						.blob("calendar", (name) -> new byte[] { value.byteValue() });
					assertThat(rows.apply(1).insertNew(Lock.KEEP)).hasSize(count);
					assertThat(rows.apply(2).insertNew(Lock.KEEP)).isEmpty();
					rows.apply(3).upsert();
					assertThat(calendars.rows(session, names).select("t.calendar", (row) -> row.getBytes(1)[0]))
						.hasSize(count)
						.containsOnly((byte) 3);
					rows.apply(4).update();
					assertThat(calendars.rows(session, names).select("t.calendar", (row) -> row.getBytes(1)[0]))
						.hasSize(count)
						.containsOnly((byte) 4);
					for (Lock lock : Lock.values()) {
						assertThat(calendars.rows(session, names).lock(lock).keys()).containsExactlyElementsOf(names);
					}
					assertThat(
							calendars.rows(session, names).with("value", new byte[] { 5 }).update("calendar = :value"))
						.isEqualTo(count);
					assertThat(calendars.rows(session, names).take()).hasSize(count);
					assertThat(calendars.rows(session, names).keys()).isEmpty();
				}));
			}
		}
	}

	@ParameterizedTest
	@EnumSource
	void ownTransactionReadsCommittedRowsAndLeavesItsConnectionAsItWas(Engines engine) throws Exception {
		try (HikariDataSource pool = engine.newPool(); Connection connection = pool.getConnection()) {
			connection.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
			DataSource single = new SingleConnectionDataSource(connection, true);
			JdbcTemplate own = new JdbcTemplate(single);
			JdbcTemplate other = new JdbcTemplate(pool);
			other.execute("CREATE TABLE t (id integer)");
			String settings = (engine == Engines.H2) ? "SELECT lock_timeout()"
					: "SHOW SESSION VARIABLES LIKE '%timeout'";
			List<Map<String, Object>> before = own.queryForList(settings);
			Supplier<List<Integer>> readInsertRead = () -> List.of(
					own.queryForObject("SELECT count(*) FROM t", Integer.class),
					other.update("INSERT INTO t VALUES (1)"),
					own.queryForObject("SELECT count(*) FROM t", Integer.class));

			Engines.open(single, "QRTZ_").transaction(Timeouts.MEDIUM, SqlWork.of((session) -> {
				assertThat(own.queryForList(settings)).isNotEqualTo(before);
				assertThat(readInsertRead.get()).containsExactly(0, 1, 1);
			}));

			assertThat(own.queryForList(settings)).isEqualTo(before);
			assertThat(connection.getAutoCommit()).isTrue();
			connection.setAutoCommit(false);
			assertThat(readInsertRead.get()).containsExactly(1, 1, 1);
		}
	}

	@ParameterizedTest
	@EnumSource(names = { "MARIADB", "MYSQL" })
	void peerEndsTheTransactionsOfOneMembershipOnly(Engines engine) throws Exception {
		try (HikariDataSource pool = engine.newPool()) {
			Database frozen = Engines.open(pool, "QRTZ_");
			Database peer = Engines.open(pool, "QRTZ_");
			String token = UUID.randomUUID().toString();
			frozen.actAs(token);
			frozen.transaction(Timeouts.MEDIUM, SqlWork.of((session) -> {
				peer.transaction(Timeouts.MEDIUM,
						SqlWork.of((own) -> peer.endTransactionsOf(own, UUID.randomUUID().toString())));
				assertThat(session.connection().isValid(5)).isTrue();
			}));
			assertThatThrownBy(() -> frozen.transaction(Timeouts.MEDIUM, (session) -> {
				peer.transaction(Timeouts.MEDIUM, SqlWork.of((own) -> peer.endTransactionsOf(own, token)));
				return session.sql("SELECT {now}").number();
			})).matches(FailureLog::isOutage);
		}
	}

	@Test
	void connectionInAnOlderCharacterSetFindsRowsByKey() throws Exception {
		try (HikariDataSource pool = Engines.MARIADB.newPool()) {
			pool.setConnectionInitSql("SET NAMES utf8mb3");
			Database database = Engines.open(pool, "QRTZ_");
			new Schema(database).prepare(true);
			new JdbcTemplate(pool)
				.update("INSERT INTO QRTZ_JOB_DETAILS VALUES ('test', 'Müller', 'g', NULL, 'Class', 1, 0, 0, 0, NULL)");
			JobKey stored = new JobKey("Müller", "g");
			List<JobKey> found = database.transaction(Timeouts.MEDIUM,
					(session) -> QuartzTables.JOBS.rows(session, List.of(stored, new JobKey("müller", "g")))
						.lock(Lock.KEEP)
						.keys());
			assertThat(found).containsExactly(stored);
		}
	}

	@Test
	void nodeRunsWithoutPostgresDriver() throws Exception {
		// Drivers are discovered once in a JVM, and that must not happen in the other
		// class loader.
		assertThat(DriverManager.drivers()).isNotEmpty();
		List<URL> jars = new ArrayList<>();
		for (String entry : System.getProperty("java.class.path").split(Pattern.quote(File.pathSeparator), -1)) {
			if (!Path.of(entry).getFileName().toString().startsWith("postgresql-")) {
				jars.add(Path.of(entry).toUri().toURL());
			}
		}
		try (URLClassLoader loader = new URLClassLoader(jars.toArray(URL[]::new),
				ClassLoader.getPlatformClassLoader())) {
			assertThatThrownBy(() -> loader.loadClass("org.postgresql.Driver"))
				.isInstanceOf(ClassNotFoundException.class);
			FutureTask<?> node = new FutureTask<>((Callable<?>) loader.loadClass("dev.quartet.internal.store.NodeOnH2")
				.getConstructor()
				.newInstance());
			Thread thread = new Thread(node);
			thread.setContextClassLoader(loader);
			thread.start();
			assertThat(node.get()).isEqualTo(1);
		}
	}

}
