package dev.quartet.sample;

import dev.quartet.testbed.Database;
import dev.quartet.testbed.TestMariaDb;
import dev.quartet.testbed.TestPostgres;

import org.springframework.test.context.DynamicPropertyRegistry;

/** The databases that the sample is tested on. */
public enum TestDatabase {

	POSTGRESQL, MARIADB;

	/** Creates an empty database. */
	public Database create() {
		return switch (this) {
			case POSTGRESQL -> TestPostgres.newDatabase();
			case MARIADB -> TestMariaDb.newDatabase();
		};
	}

	/** Points a Spring test at a database. */
	public static void register(Database database, DynamicPropertyRegistry registry) {
		registry.add("spring.datasource.url", database::url);
		registry.add("spring.datasource.username", database::username);
		registry.add("spring.datasource.password", database::password);
	}

}
