package dev.quartet.testbed;

import java.util.UUID;
import java.util.function.Supplier;

import org.jspecify.annotations.Nullable;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.postgresql.PostgreSQLContainer;

/**
 * The PostgreSQL server that all tests of a JVM share: a container where a Docker engine
 * answers, otherwise a {@link PostgresServer}. It ends with the JVM.
 */
public final class TestPostgres {

	private static final String IMAGE = "postgres:15";

	private static @Nullable Supplier<Database> databases;

	private TestPostgres() {
	}

	/** Creates an empty database, reached as a superuser. */
	public static Database newDatabase() {
		return server().get();
	}

	private static synchronized Supplier<Database> server() {
		if (databases == null) {
			databases = DockerClientFactory.instance().isDockerAvailable() ? startContainer() : startEmbedded();
		}
		return databases;
	}

	private static Supplier<Database> startContainer() {
		PostgreSQLContainer container = new PostgreSQLContainer(IMAGE).withPassword(UUID.randomUUID().toString())
			.withCommand("postgres", "-c", "fsync=off", "-c", "max_connections=300");
		container.start();
		System.out.println("Tests use " + IMAGE + " through Testcontainers");
		return new Database(container.getJdbcUrl(), container.getUsername(), container.getPassword())::newSibling;
	}

	private static Supplier<Database> startEmbedded() {
		PostgresServer server = PostgresServer.start();
		System.out.println("No Docker engine answers, so tests use " + server);
		return server::newDatabase;
	}

}
