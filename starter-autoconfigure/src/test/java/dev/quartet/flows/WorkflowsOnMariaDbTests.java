package dev.quartet.flows;

import dev.quartet.autoconfigure.TestApps;
import dev.quartet.backlog.Store;
import org.junit.jupiter.api.Tag;

@Tag("extended")
class WorkflowsOnMariaDbTests extends WorkflowContract {

	@Override
	TestApps.App app(TestApps apps) {
		return Store.MARIADB.app(apps);
	}

}
