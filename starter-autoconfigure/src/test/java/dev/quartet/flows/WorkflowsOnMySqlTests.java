package dev.quartet.flows;

import dev.quartet.autoconfigure.TestApps;
import dev.quartet.testbed.TestMySql;
import org.junit.jupiter.api.Tag;

@Tag("extended")
class WorkflowsOnMySqlTests extends WorkflowContract {

	@Override
	TestApps.App app(TestApps apps) {
		return apps.withoutDatabase().with(TestMySql.newDatabase().properties());
	}

}
