package dev.quartet.internal.store;

import dev.quartet.testbed.Database;
import dev.quartet.testbed.TestMariaDb;
import org.junit.jupiter.api.Tag;
import org.quartz.SchedulerException;

/**
 * The tables as MariaDB builds them before 10.8, which ignores DESC in an index.
 */
@Tag("slow")
class OlderMariaDbJobStoreTests extends JobStoreContract implements LockCases {

	@Override
	Database newDatabase() throws SchedulerException {
		Database database = TestMariaDb.newDatabase();
		try (TestDatabase tables = new TestDatabase(database); TestCluster migrating = new TestCluster(tables)) {
			migrating.node();
			tables.sql()
				.execute("ALTER TABLE QRTZ_TRIGGERS DROP INDEX quartet_by_time, "
						+ "ADD INDEX quartet_by_time (trigger_state, sched_name, next_fire_time, priority), ALGORITHM = COPY");
		}
		return database;
	}

}
