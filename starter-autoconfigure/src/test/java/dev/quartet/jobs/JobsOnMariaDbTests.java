package dev.quartet.jobs;

import dev.quartet.autoconfigure.TestApps;
import dev.quartet.testbed.TestMariaDb;

class JobsOnMariaDbTests extends JobsContract {

	@Override
	TestApps.App app(TestApps apps) {
		return apps.withoutDatabase(Work.class).with(TestMariaDb.newDatabase().properties());
	}

}
