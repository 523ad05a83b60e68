package dev.quartet.logs;

import dev.quartet.autoconfigure.TestApps;
import dev.quartet.backlog.Store;
import org.junit.jupiter.api.Tag;

@Tag("extended")
class LogsOnH2Tests extends LogContract {

	@Override
	TestApps.App app(TestApps apps) {
		return Store.H2.app(apps);
	}

}
