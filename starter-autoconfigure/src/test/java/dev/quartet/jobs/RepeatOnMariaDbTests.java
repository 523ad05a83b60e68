package dev.quartet.jobs;

import java.util.function.Supplier;

import dev.quartet.autoconfigure.TestApps;
import dev.quartet.testbed.Database;
import dev.quartet.testbed.TestMariaDb;
import org.junit.jupiter.api.Tag;

@Tag("extended")
class RepeatOnMariaDbTests extends StoredRepeatContract {

	@Override
	Supplier<TestApps.App> newStore() {
		Database database = TestMariaDb.newDatabase();
		return () -> apps.withoutDatabase().with(database.properties());
	}

}
