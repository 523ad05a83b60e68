package dev.quartet.testbed;

import java.sql.SQLException;

import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

class TestPostgresTests {

	@Test
	void eachDatabaseIsEmptyAndOnTheSameServer() throws SQLException {
		Database first = TestPostgres.newDatabase();
		first.execute("CREATE TABLE note (id int)");
		Database second = TestPostgres.newDatabase();

		assertThat(Sql.value(first, "SELECT to_regclass('note')")).isEqualTo("note");
		assertThat(Sql.value(second, "SELECT to_regclass('note')")).isNull();
		assertThat(second.port()).isEqualTo(first.port());
	}

}
