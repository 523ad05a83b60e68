package dev.quartet.flows;

import dev.quartet.autoconfigure.TestApps;
import dev.quartet.backlog.Store;
import org.junit.jupiter.api.Tag;

@Tag("extended")
class WorkflowsOnH2Tests extends WorkflowContract {

	@Override
	TestApps.App app(TestApps apps) {
		return Store.H2.app(apps);
	}

}
