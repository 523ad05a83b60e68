package dev.quartet.jobs;

import dev.quartet.autoconfigure.TestApps;
import dev.quartet.testbed.TestMariaDb;
import org.junit.jupiter.api.Tag;

@Tag("extended")
class ManyRunsOnMariaDbTests extends ManyRunsContract {

	@Override
	TestApps.App app(TestApps apps) {
		return apps.withoutDatabase(Customers.class)
			.with(TestMariaDb.newDatabase().withParameter("sessionVariables", "sql_safe_updates=1").properties());
	}

}
