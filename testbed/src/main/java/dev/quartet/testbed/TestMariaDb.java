package dev.quartet.testbed;

import java.util.UUID;
import java.util.function.Supplier;

import org.jspecify.annotations.Nullable;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.mariadb.MariaDBContainer;

/**
 * The MariaDB server that all tests of a JVM share: a container where a Docker engine
 * answers, otherwise a {@link MariaDbServer}. It ends with the JVM.
 */
public final class TestMariaDb {

	private static final String IMAGE = "mariadb:11.4";

	private static @Nullable Supplier<Database> databases;

	private TestMariaDb() {
	}

	/** Creates an empty database, or skips the test as {@link Prerequisites} does. */
	public static Database newDatabase() {
		return server().get();
	}

	private static synchronized Supplier<Database> server() {
		if (databases == null) {
			databases = DockerClientFactory.instance().isDockerAvailable() ? startContainer() : startInstalled();
		}
		return databases;
	}

	private static Supplier<Database> startContainer() {
		MariaDBContainer container = new MariaDBContainer(IMAGE).withUsername("root")
			.withPassword(UUID.randomUUID().toString())
			.withCommand("--max-connections=500", "--innodb-flush-log-at-trx-commit=0");
		container.start();
		System.out.println("Tests use " + IMAGE + " through Testcontainers");
		return new Database(container.getJdbcUrl(), container.getUsername(), container.getPassword())::newSibling;
	}

	private static Supplier<Database> startInstalled() {
		Prerequisites.require(MariaDbServer.isInstalled(), "MariaDB (or Docker)");
		MariaDbServer server = MariaDbServer.start();
		System.out.println("No Docker engine answers, so tests use " + server);
		return server::newDatabase;
	}

}
