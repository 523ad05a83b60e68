package dev.quartet.internal.store;

import dev.quartet.testbed.Database;
import dev.quartet.testbed.TestPostgres;
import org.junit.jupiter.api.Tag;

@Tag("fast")
class PostgresJobStoreTests extends JobStoreContract implements KeyCases {

	@Override
	Database newDatabase() {
		return TestPostgres.newDatabase();
	}

}
