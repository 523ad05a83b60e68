package dev.quartet.internal.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;

import javax.sql.DataSource;

import com.zaxxer.hikari.HikariDataSource;
import dev.quartet.internal.migration.Schema;
import dev.quartet.testbed.MySqlServer;
import dev.quartet.testbed.PostgresServer;
import dev.quartet.testbed.TestMariaDb;
import org.junit.jupiter.api.Test;

import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DataSourceUtils;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.DefaultTransactionDefinition;

import static org.assertj.core.api.Assertions.assertThat;

class CallersConnectionTests {

	@Test
	void postgresDatabaseIsRecognizedAfterARestartAndItsStandbyIsNot() throws Exception {
		try (PostgresServer server = PostgresServer.start()) {
			dev.quartet.testbed.Database home = server.newDatabase();
			DatabaseIdentity identity = new DatabaseIdentity(prepared(home.dataSource()));
			assertThat(reaches(identity, home.dataSource())).isTrue();
			server.stop();
			server.startAgain();
			assertThat(reaches(identity, home.dataSource())).isTrue();
			try (PostgresServer standby = server.startStandby()) {
				assertThat(reaches(identity, standby.copyOf(home).dataSource())).isFalse();
			}
		}
	}

	@Test
	void anyDatabaseOfTheSameMariaDbServerReachesTheTablesAndAnotherServerDoesNot() throws Exception {
		try (HikariDataSource pool = Engines.MARIADB.newPool(); MySqlServer other = MySqlServer.startMariaDb()) {
			DatabaseIdentity identity = new DatabaseIdentity(prepared(pool));
			assertThat(reaches(identity, TestMariaDb.newDatabase().dataSource())).isTrue();
			assertThat(reaches(identity, other.newDatabase().dataSource())).isFalse();
		}
	}

	@Test
	void readOnlyTransactionOnMariaDbCanBeAsked() throws Exception {
		try (HikariDataSource pool = Engines.MARIADB.newPool()) {
			DatabaseIdentity identity = new DatabaseIdentity(prepared(pool));
			try (Connection connection = pool.getConnection(); Statement statement = connection.createStatement()) {
				statement.execute("START TRANSACTION READ ONLY");
				assertThat(identity.isReachedBy(connection)).isTrue();
			}
		}
	}

	@Test
	void oneH2DatabaseIsToldFromAnother() throws Exception {
		try (HikariDataSource pool = Engines.H2.newPool(); HikariDataSource other = Engines.H2.newPool()) {
			DatabaseIdentity identity = new DatabaseIdentity(prepared(pool));
			assertThat(reaches(identity, pool)).isTrue();
			assertThat(reaches(identity, other)).isFalse();
		}
	}

	@Test
	void timeoutDoesNotStayOnAnH2Connection() throws Exception {
		try (HikariDataSource pool = Engines.H2.newPool()) {
			CallerTransactions calls = new CallerTransactions(prepared(pool), () -> null);
			DefaultTransactionDefinition timed = new DefaultTransactionDefinition();
			timed.setTimeout(60);
			PlatformTransactionManager manager = new DataSourceTransactionManager(pool);
			TransactionStatus status = manager.getTransaction(timed);
			try (Statement statement = DataSourceUtils.getConnection(pool).createStatement()) {
				int during = calls.read((session) -> {
					session.sql("SELECT max(version) FROM QRTZ_SCHEMA_VERSION").number();
					return timeoutOf(session.connection());
				});
				assertThat(during).isBetween(1, 60);
				assertThat(statement.getQueryTimeout()).isZero();
			}
			finally {
				manager.rollback(status);
			}
		}
	}

	private static int timeoutOf(Connection connection) throws SQLException {
		try (Statement statement = connection.createStatement()) {
			return statement.getQueryTimeout();
		}
	}

	private static Database prepared(DataSource pool) throws Exception {
		Database database = Engines.open(pool, "QRTZ_");
		new Schema(database).prepare(true);
		return database;
	}

	private static boolean reaches(DatabaseIdentity identity, DataSource source) throws Exception {
		try (Connection connection = source.getConnection()) {
			return identity.isReachedBy(connection);
		}
	}

}
