package dev.quartet.jobs;

import dev.quartet.autoconfigure.TestApps;
import dev.quartet.testbed.TestMySql;

class JobsOnMySqlTests extends JobsContract {

	@Override
	TestApps.App app(TestApps apps) {
		return apps.withoutDatabase(Work.class).with(TestMySql.newDatabase().properties());
	}

}
