package dev.quartet.testbed;

import java.sql.Connection;
import java.sql.SQLException;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

@Tag("slow")
class PgBouncerTests {

	@Test
	void clientsShareAServerConnectionBetweenTransactions() throws SQLException {
		Prerequisites.require(PgBouncer.isInstalled(), "pgbouncer");
		Database direct = TestPostgres.newDatabase();
		PgBouncer bouncer = PgBouncer.start(direct, 1);
		Database pooled = bouncer.database();
		try (bouncer;
				Connection first = pooled.dataSource().getConnection();
				Connection second = pooled.dataSource().getConnection()) {
			assertThat(Sql.value(first, "SELECT current_database()")).isEqualTo(direct.name());
			assertThat(backendOfATransaction(first)).isEqualTo(backendOfATransaction(second));
		}
		assertThatExceptionOfType(SQLException.class).isThrownBy(() -> Sql.value(pooled, "SELECT 1"));
	}

	private static String backendOfATransaction(Connection connection) throws SQLException {
		connection.setAutoCommit(false);
		String pid = Sql.value(connection, "SELECT pg_backend_pid()");
		connection.commit();
		return pid;
	}

}
