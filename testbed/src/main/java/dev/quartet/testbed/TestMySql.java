package dev.quartet.testbed;

import java.util.UUID;

import org.jspecify.annotations.Nullable;
import org.opentest4j.TestAbortedException;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.mysql.MySQLContainer;

/**
 * The MySQL container that all tests of a JVM share. They need MySQL's driver.
 */
public final class TestMySql {

	private static final String IMAGE = "mysql:8.4";

	private static @Nullable Database server;

	private TestMySql() {
	}

	/**
	 * Creates an empty database. Debian has no MySQL, so without Docker even CI skips the
	 * test.
	 */
	public static synchronized Database newDatabase() {
		if (server == null) {
			if (!DockerClientFactory.instance().isDockerAvailable()) {
				throw new TestAbortedException("Skipped because MySQL needs a Docker engine, and none answers");
			}
			MySQLContainer container = new MySQLContainer(IMAGE).withUsername("root")
				.withPassword(UUID.randomUUID().toString())
				.withCommand("--max-connections=500", "--innodb-flush-log-at-trx-commit=0", "--sync-binlog=0");
			container.start();
			server = new Database(container.getJdbcUrl(), container.getUsername(), container.getPassword());
		}
		return server.newSibling();
	}

}
