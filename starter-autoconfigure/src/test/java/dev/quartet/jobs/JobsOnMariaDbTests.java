package dev.quartet.jobs;

import dev.quartet.autoconfigure.TestApps;
import dev.quartet.testbed.TestMariaDb;
import org.junit.jupiter.api.Tag;

/**
 * The server is in safe-update mode, which refuses some statements that it otherwise
 * takes.
 */
@Tag("extended")
class JobsOnMariaDbTests extends JobsContract {

	@Override
	TestApps.App app(TestApps apps) {
		return apps.withoutDatabase(Work.class)
			.with(TestMariaDb.newDatabase().withParameter("sessionVariables", "sql_safe_updates=1").properties());
	}

}
