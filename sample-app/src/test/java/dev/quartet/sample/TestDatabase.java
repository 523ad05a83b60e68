package dev.quartet.sample;

import dev.quartet.testbed.Database;
import dev.quartet.testbed.TestPostgres;

/** The databases that the sample is tested on. */
public enum TestDatabase {

	POSTGRESQL;

	/** Creates an empty database. */
	public Database create() {
		return switch (this) {
			case POSTGRESQL -> TestPostgres.newDatabase();
		};
	}

}
