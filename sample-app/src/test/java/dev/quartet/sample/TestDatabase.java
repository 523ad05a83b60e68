package dev.quartet.sample;

import dev.quartet.testbed.Database;
import dev.quartet.testbed.TestPostgres;

import org.springframework.test.context.DynamicPropertyRegistry;

/** The databases that the sample is tested on. */
public enum TestDatabase {

	POSTGRESQL;

	/** Creates an empty database. */
	public Database create() {
		return switch (this) {
			case POSTGRESQL -> TestPostgres.newDatabase();
		};
	}

	/** Gives a Spring test an empty database. */
	public void register(DynamicPropertyRegistry registry) {
		Database database = create();
		registry.add("spring.datasource.url", database::url);
		registry.add("spring.datasource.username", database::username);
		registry.add("spring.datasource.password", database::password);
	}

}
