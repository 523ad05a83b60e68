package dev.quartet.shards;

import dev.quartet.autoconfigure.TestApps;
import dev.quartet.backlog.Store;
import org.junit.jupiter.api.Tag;

@Tag("extended")
class ShardsOnMariaDbTests extends ShardsContract {

	@Override
	TestApps.App app(TestApps apps) {
		return Store.MARIADB.app(apps);
	}

}
