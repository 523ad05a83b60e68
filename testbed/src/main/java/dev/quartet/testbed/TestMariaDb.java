package dev.quartet.testbed;

import java.util.UUID;

import org.testcontainers.mariadb.MariaDBContainer;

/** The MariaDB server that all tests of a JVM share. */
public final class TestMariaDb {

	private static final SharedServer SERVER = new SharedServer(
			() -> new MariaDBContainer("mariadb:11.8").withUsername("root")
				.withPassword(UUID.randomUUID().toString())
				.withCommand("--max-connections=500", "--innodb-flush-log-at-trx-commit=0"),
			MySqlServer::startMariaDb);

	private TestMariaDb() {
	}

	/** Creates an empty database, or skips the test as {@link Prerequisites} does. */
	public static Database newDatabase() {
		return SERVER.newDatabase();
	}

}
