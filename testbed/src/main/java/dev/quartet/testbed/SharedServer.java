package dev.quartet.testbed;

import java.util.function.Supplier;

import org.jspecify.annotations.Nullable;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.JdbcDatabaseContainer;

/**
 * A server that all tests of a JVM share: a container where a Docker engine answers,
 * otherwise a {@link DatabaseServer}. It starts at its first use and ends with the JVM.
 */
final class SharedServer {

	private final Supplier<JdbcDatabaseContainer<?>> container;

	private final Supplier<DatabaseServer> local;

	private @Nullable Supplier<Database> databases;

	SharedServer(Supplier<JdbcDatabaseContainer<?>> container, Supplier<DatabaseServer> local) {
		this.container = container;
		this.local = local;
	}

	Database newDatabase() {
		return started().get();
	}

	private synchronized Supplier<Database> started() {
		if (databases == null) {
			databases = DockerClientFactory.instance().isDockerAvailable() ? startContainer() : startLocal();
		}
		return databases;
	}

	private Supplier<Database> startContainer() {
		JdbcDatabaseContainer<?> server = container.get();
		server.start();
		System.out.println("Tests use " + server.getDockerImageName() + " through Testcontainers");
		return new Database(server.getJdbcUrl(), server.getUsername(), server.getPassword())::newSibling;
	}

	private Supplier<Database> startLocal() {
		DatabaseServer server = local.get();
		System.out.println("No Docker engine answers, so tests use " + server);
		return server::newDatabase;
	}

}
