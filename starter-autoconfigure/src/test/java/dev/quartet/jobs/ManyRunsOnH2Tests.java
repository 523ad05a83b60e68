package dev.quartet.jobs;

import dev.quartet.autoconfigure.TestApps;
import org.junit.jupiter.api.Tag;

@Tag("extended")
class ManyRunsOnH2Tests extends ManyRunsContract {

	@Override
	TestApps.App app(TestApps apps) {
		return apps.withoutDatabase(Customers.class, JobsOnH2Tests.H2.class);
	}

}
