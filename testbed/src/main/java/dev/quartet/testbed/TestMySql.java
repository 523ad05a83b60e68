package dev.quartet.testbed;

import java.util.UUID;

import org.testcontainers.mysql.MySQLContainer;

/** The MySQL server that all tests of a JVM share. */
public final class TestMySql {

	private static final SharedServer SERVER = new SharedServer(
			() -> new MySQLContainer("mysql:8.4").withUsername("root")
				.withPassword(UUID.randomUUID().toString())
				.withCommand("--max-connections=500", "--innodb-flush-log-at-trx-commit=0", "--sync-binlog=0"),
			MySqlServer::startMySql);

	private TestMySql() {
	}

	/** Creates an empty database, or skips the test if there is no MySQL. */
	public static Database newDatabase() {
		return SERVER.newDatabase();
	}

}
