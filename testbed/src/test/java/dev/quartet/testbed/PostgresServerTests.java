package dev.quartet.testbed;

import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Map;
import java.util.stream.Stream;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

@Tag("slow")
class PostgresServerTests {

	static Stream<PostgresBinaries> binaries() {
		return Stream.of(PostgresBinaries.preferInstalled(), PostgresBinaries.bundled());
	}

	@ParameterizedTest
	@MethodSource("binaries")
	void restartKeepsCommitsAndSettings(PostgresBinaries binaries) throws SQLException {
		Map<String, String> settings = Map.of("fsync", "on", "shared_preload_libraries", "pg_stat_statements",
				"cluster_name", "Ann's $HOME");
		try (PostgresServer server = PostgresServer.start(binaries, settings)) {
			Database database = server.newDatabase();
			database.execute("CREATE EXTENSION pg_stat_statements; CREATE TABLE note AS SELECT 'kept' AS text");

			server.stop();
			assertThatExceptionOfType(SQLException.class).isThrownBy(() -> Sql.value(database, "SELECT 1"));
			server.startAgain();

			assertThat(Sql.value(database, "SELECT text FROM note")).isEqualTo("kept");
			assertThat(Sql.value(database, "SHOW fsync")).isEqualTo("on");
			assertThat(Sql.value(database, "SHOW cluster_name")).isEqualTo("Ann's $HOME");
			assertThat(Sql.value(database, "SELECT count(*) FROM pg_stat_statements")).isNotEqualTo("0");
		}
	}

	@Test
	void isPrivateAndLeavesNothingBehind() throws SQLException {
		PostgresServer server = PostgresServer.start();
		Database database = server.newDatabase();
		Path data = Path.of(Sql.value(database, "SHOW data_directory"));
		try (server) {
			assertThat(Sql.value(database, "SHOW listen_addresses")).isEqualTo("127.0.0.1");
			assertThatExceptionOfType(SQLException.class)
				.isThrownBy(() -> Sql.value(new Database(database.url(), database.username(), "wrong"), "SELECT 1"))
				.withMessageContaining("password authentication failed");
		}

		assertThat(data.getParent()).doesNotExist();
		assertThatExceptionOfType(SQLException.class).isThrownBy(() -> Sql.value(database, "SELECT 1"));
		assertThatIllegalStateException().isThrownBy(server::startAgain).withMessage("The server is closed");
	}

}
