package dev.quartet.internal.store;

import java.util.List;
import java.util.concurrent.CountDownLatch;

import dev.quartet.internal.run.QueuedRun;
import dev.quartet.testbed.Database;
import dev.quartet.testbed.TestMySql;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.quartz.JobDetail;
import org.quartz.Scheduler;
import org.quartz.SchedulerException;
import org.quartz.TriggerKey;

import static dev.quartet.internal.store.Samples.job;
import static dev.quartet.internal.store.Samples.once;
import static dev.quartet.internal.store.Samples.statefulJob;
import static dev.quartet.internal.store.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

@Tag("extended")
class MySqlJobStoreTests extends JobStoreContract implements KeyCases, LockCases, SnapshotCases {

	@Override
	Database newDatabase() {
		return TestMySql.newDatabase();
	}

	/** Any wait would last a second, and hold up the node's other completions. */
	@Test
	void completionsDoNotWaitForRowsThatAnApplicationHolds() throws Exception {
		TestNode node = cluster().startedNode();
		Scheduler scheduler = node.scheduler();
		JobDetail paused = job("paused");
		JobDetail replaced = statefulJob("replaced");
		JobDetail unique = job("unique");
		JobDetail free = job("free");
		CountDownLatch gate = ledger().hold(paused);
		for (JobDetail job : List.of(replaced, unique)) {
			ledger().when(job, (context) -> {
				eventually().until(() -> gate.getCount() == 0);
				context.getJobDetail().getJobDataMap().put("seen", true);
			});
		}
		scheduler.scheduleJob(paused, once("paused", paused));
		scheduler.scheduleJob(replaced, once("replaced", replaced));
		scheduler.addJob(unique, false);
		scheduler.addJob(free, false);
		enqueueUnique(node, unique);
		ledger().awaitRuns(3);
		try (OpenTransaction open = new OpenTransaction(cluster())) {
			open.run(() -> {
				scheduler.pauseTrigger(new TriggerKey("paused"));
				cluster().update("JOB_DETAILS FORCE INDEX (PRIMARY)", "description = 'new'",
						"job_group = 'DEFAULT' AND job_name = 'replaced'");
				cluster().update("RUN_KEYS", "run_id = run_id", "job_name = 'unique' AND unique_key = 'key'");
			});
			long waits = lockWaits();
			gate.countDown();
			for (int run = 1; run <= 10; run++) {
				int expected = run;
				LockCases.enqueue(node, free);
				eventually().until(() -> cluster().rows("HISTORY", "job_name = 'free'") == expected);
			}
			assertThat(cluster().rows("FIRED_TRIGGERS") + cluster().rows("RUNS", "state = 'RUNNING'")).isEqualTo(3);
			assertThat(lockWaits()).isEqualTo(waits);
		}
		awaitNoTriggers();
	}

	private static void enqueueUnique(TestNode node, JobDetail job) throws SchedulerException {
		QueuedRun run = LockCases.run(job);
		node.enqueueUnique(run, "key");
	}

	private long lockWaits() {
		return cluster().database()
			.sql()
			.queryForObject("SHOW GLOBAL STATUS LIKE 'Innodb_row_lock_waits'", (row, number) -> row.getLong(2));
	}

}
