package dev.quartet.internal.store;

import dev.quartet.testbed.Database;
import dev.quartet.testbed.TestMariaDb;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.quartz.SchedulerException;

/**
 * The other way of everything: tables from Quartz's own script, a scheduler that stock
 * has run, the snapshot isolation of newer servers, and MySQL's driver. That is tuned as
 * HikariCP advises, and counts only the rows whose values change.
 */
@Tag("slow")
class AdoptedMariaDbJobStoreTests extends JobStoreContract implements LockCases, SnapshotCases {

	@BeforeEach
	void leaveStocksTraces() throws SchedulerException {
		Stock.hasRun(cluster());
	}

	@Override
	Database newDatabase() {
		return theOtherWay(Stock.withScript(TestMariaDb.newDatabase(), "tables_mysql_innodb.sql"));
	}

	static Database theOtherWay(Database database) {
		return new Database(database.url().replace("jdbc:mariadb:", "jdbc:mysql:"), database.username(),
				database.password())
			.withParameter("useAffectedRows", "true")
			.withParameter("useServerPrepStmts", "true")
			.withParameter("cachePrepStmts", "true")
			.withParameter("rewriteBatchedStatements", "true")
			.withParameter("sessionVariables", "innodb_snapshot_isolation=ON");
	}

}
