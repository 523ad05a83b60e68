package dev.quartet.jobs;

import dev.quartet.autoconfigure.TestApps;
import dev.quartet.testbed.TestMySql;
import org.junit.jupiter.api.Tag;

@Tag("extended")
class JobsOnMySqlTests extends JobsContract {

	@Override
	TestApps.App app(TestApps apps) {
		return apps.withoutDatabase(Work.class).with(TestMySql.newDatabase().properties());
	}

}
