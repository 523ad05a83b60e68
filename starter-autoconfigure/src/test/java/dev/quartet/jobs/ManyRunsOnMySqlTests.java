package dev.quartet.jobs;

import dev.quartet.autoconfigure.TestApps;
import dev.quartet.testbed.TestMySql;
import org.junit.jupiter.api.Tag;

@Tag("extended")
class ManyRunsOnMySqlTests extends ManyRunsContract {

	@Override
	TestApps.App app(TestApps apps) {
		return apps.withoutDatabase(Customers.class).with(TestMySql.newDatabase().properties());
	}

}
