package dev.quartet.internal.store;

import java.util.UUID;

import dev.quartet.testbed.Database;
import org.junit.jupiter.api.Tag;

@Tag("extended")
class H2JobStoreTests extends JobStoreContract implements KeyCases, LockCases {

	@Override
	Database newDatabase() {
		return new Database("jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1", "sa", "");
	}

}
