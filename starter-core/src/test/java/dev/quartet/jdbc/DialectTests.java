package dev.quartet.jdbc;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import javax.sql.DataSource;

import com.zaxxer.hikari.HikariDataSource;
import dev.quartet.ConfigurationException;
import dev.quartet.support.FailureLog;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.quartz.JobKey;

import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

class DialectTests {

	private static final Set<String> POSTGRES_ONLY = Set.of("notify", "backend-pid", "indexes",
			"forget-migration-settings", "hidden-trigger-of-jobs", "fail-to-serialize");

	private static final Pattern STATEMENT = Pattern.compile("\\(?(SELECT|INSERT|UPDATE|DELETE|WITH|SET)\\b");

	@ParameterizedTest
	@CsvSource({ "MySQL, 8.0.17, MYSQL", "MySQL, 8.4.3-log, MYSQL", "MySQL, 26.7.0, MYSQL",
			"MariaDB, 10.6.0-MariaDB, MYSQL", "MySQL, 5.5.5-10.11.19-MariaDB-0+deb12u1, MYSQL",
			"H2, 2.2.220 (2023-07-04), H2", "PostgreSQL, 15.18, POSTGRESQL" })
	void supportedVersionsAreRecognised(String product, String version, Dialect dialect) {
		assertThat(Dialect.of(product, version)).isEqualTo(dialect);
	}

	@ParameterizedTest
	@CsvSource({ "MySQL, 5.7.44, MySQL 5.7.44", "MySQL, 8.0.16, MySQL 8.0.16",
			"MySQL, 5.5.5-10.5.9-MariaDB, MariaDB 10.5.9", "H2, 1.4.200 (2019-10-14), H2 1.4.200",
			"Oracle, 19, Oracle" })
	void otherDatabasesAreRefusedWithTheSupportedOnesNamed(String product, String version, String named) {
		assertThatThrownBy(() -> Dialect.of(product, version)).isInstanceOf(ConfigurationException.class)
			.hasMessageContainingAll("does not support " + named, "PostgreSQL, MySQL 8.0.17", "MariaDB 10.6", "H2 2.2");
	}

	/**
	 * A statement that a dialect does not replace is PostgreSQL's, so the server must
	 * judge.
	 */
	@ParameterizedTest
	@EnumSource
	void databaseAcceptsEveryStatementThatTheCodeNames(Engines engine) throws Exception {
		try (HikariDataSource pool = engine.newPool(); Connection connection = pool.getConnection()) {
			Database database = Engines.open(pool, "QRTZ_");
			new Schema(database).prepare(true);
			Statements statements = new Statements(database.dialect(), database.tables());
			List<String> names = namesInCode(new Statements(Dialect.POSTGRESQL, database.tables()));
			assertThat(names).hasSizeGreaterThan(100);
			List<String> refused = new ArrayList<>();
			for (String name : names) {
				for (Step step : ((StepwiseSql) statements.get(name)).steps()) {
					Map<String, Object> values = new HashMap<>();
					step.parameters().forEach((parameter) -> values.put(parameter, new String[] { "a", "b" }));
					String text = step.bind(List.of(Map.of(), Map.of()), values).text();
					try {
						compile(engine, connection, text);
					}
					catch (SQLException ex) {
						refused.add(name + ": " + ex.getMessage());
					}
					assertThat(text).as("|| means OR to MySQL, in " + name).doesNotContain("||");
					if (engine == Engines.MARIADB && text.contains("SKIP LOCKED")) {
						assertThat(text).as(name).contains("innodb_lock_wait_timeout = 1");
					}
				}
			}
			assertThat(refused).isEmpty();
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

			Engines.open(single, "QRTZ_").transaction(Patience.BRIEF, Work.of((session) -> {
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
			frozen.transaction(Patience.BRIEF, Work.of((session) -> {
				peer.transaction(Patience.BRIEF,
						Work.of((own) -> peer.endTransactionsOf(own, UUID.randomUUID().toString())));
				assertThat(session.connection().isValid(5)).isTrue();
			}));
			assertThatThrownBy(() -> frozen.transaction(Patience.BRIEF, (session) -> {
				peer.transaction(Patience.BRIEF, Work.of((own) -> peer.endTransactionsOf(own, token)));
				return session.sql("current-time").number();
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
			List<JobKey> found = database.transaction(Patience.BRIEF,
					(session) -> session.sql("keep-jobs")
						.keys(List.of(stored, new JobKey("müller", "g")))
						.list(Keys::job));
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
			FutureTask<?> node = new FutureTask<>(
					(Callable<?>) loader.loadClass("dev.quartet.store.NodeOnH2").getConstructor().newInstance());
			Thread thread = new Thread(node);
			thread.setContextClassLoader(loader);
			thread.start();
			assertThat(node.get()).isEqualTo(1);
		}
	}

	private static void compile(Engines engine, Connection connection, String text) throws SQLException {
		// The drivers of MySQL and MariaDB don't show a statement to the server until it
		// runs.
		try (PreparedStatement statement = connection
			.prepareStatement((engine == Engines.H2) ? text : "PREPARE checked FROM ?")) {
			if (engine != Engines.H2) {
				statement.setString(1, text);
				statement.execute();
			}
		}
	}

	private static List<String> namesInCode(Statements postgres) throws IOException {
		StringBuilder code = new StringBuilder();
		try (Stream<Path> files = Files.walk(Path.of("src/main/java"))) {
			for (Path file : files.filter(Files::isRegularFile).toList()) {
				code.append(Files.readString(file));
			}
		}
		return postgres.names()
			.stream()
			.filter((name) -> code.indexOf('"' + name + '"') >= 0 && !POSTGRES_ONLY.contains(name))
			.filter((name) -> STATEMENT.matcher(((SingleSql) postgres.get(name)).sql().text()).lookingAt())
			.toList();
	}

}
