package dev.quartet.testbed;

import java.util.UUID;

import org.testcontainers.postgresql.PostgreSQLContainer;

/** The PostgreSQL server that all tests of a JVM share. */
public final class TestPostgres {

	private static final SharedServer SERVER = new SharedServer(
			() -> new PostgreSQLContainer("postgres:15").withPassword(UUID.randomUUID().toString())
				.withCommand("postgres", "-c", "fsync=off", "-c", "max_connections=300"),
			PostgresServer::start);

	private TestPostgres() {
	}

	/** Creates an empty database, reached as a superuser. */
	public static Database newDatabase() {
		return SERVER.newDatabase();
	}

}
