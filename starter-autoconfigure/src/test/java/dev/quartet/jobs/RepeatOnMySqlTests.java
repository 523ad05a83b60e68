package dev.quartet.jobs;

import java.util.function.Supplier;

import dev.quartet.autoconfigure.TestApps;
import dev.quartet.testbed.Database;
import dev.quartet.testbed.TestMySql;
import org.junit.jupiter.api.Tag;

@Tag("extended")
class RepeatOnMySqlTests extends StoredRepeatContract {

	@Override
	Supplier<TestApps.App> newStore() {
		Database database = TestMySql.newDatabase();
		return () -> apps.withoutDatabase().with(database.properties());
	}

}
