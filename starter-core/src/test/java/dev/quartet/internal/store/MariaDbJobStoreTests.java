package dev.quartet.internal.store;

import dev.quartet.testbed.Database;
import dev.quartet.testbed.TestMariaDb;
import org.junit.jupiter.api.Tag;

@Tag("extended")
class MariaDbJobStoreTests extends JobStoreContract implements KeyCases, LockCases, SnapshotCases {

	@Override
	Database newDatabase() {
		return TestMariaDb.newDatabase();
	}

}
