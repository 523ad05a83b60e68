package dev.quartet.store;

import dev.quartet.testbed.Database;
import dev.quartet.testbed.TestMySql;

class MySqlJobStoreTests extends JobStoreContract implements LockCases, SnapshotCases {

	@Override
	Database newDatabase() {
		return TestMySql.newDatabase();
	}

}
