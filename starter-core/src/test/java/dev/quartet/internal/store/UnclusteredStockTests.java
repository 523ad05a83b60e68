package dev.quartet.internal.store;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.quartz.JobDetail;
import org.quartz.Trigger.CompletedExecutionInstruction;
import org.quartz.spi.OperableTrigger;
import org.quartz.spi.TriggerFiredBundle;

import static dev.quartet.internal.store.Samples.job;
import static dev.quartet.internal.store.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * A node of stock Quartz that is not clustered, and so never checks in.
 */
@Tag("extended")
class UnclusteredStockTests extends OnStockTables {

	private final JobDetail job = job("long").getJobBuilder().requestRecovery().build();

	@Test
	void itsRunningJobIsLeftToIt() throws Exception {
		Stock.Store stock = unclustered("NON_CLUSTERED");
		TriggerFiredBundle running = start(stock, job);
		// Rows are rescued oldest first, so this one shows that the first was looked at.
		start(unclustered("dead"), job("other").getJobBuilder().requestRecovery().build());

		cluster.startedNode();
		eventually().until(() -> cluster.rows("HISTORY", "job_name = 'other' AND outcome = 'SUCCEEDED'") == 1);
		assertThat(cluster.rows("FIRED_TRIGGERS", "instance_name = 'NON_CLUSTERED'")).isOne();

		stock.triggeredJobComplete(running.getTrigger(), job, CompletedExecutionInstruction.DELETE_TRIGGER);
		assertThat(cluster.rows("TRIGGERS") + cluster.rows("RUNS")).isZero();
		assertThat(cluster.rows("HISTORY", "job_name = 'long'")).isZero();
	}

	@Test
	void itsJobIsRecoveredTenMinutesIntoTheRoll() throws Exception {
		start(unclustered("NON_CLUSTERED"), job);
		cluster.startedNode();

		cluster.database().sql().update("UPDATE QRTZ_NODES SET joined_at = joined_at - 600000");
		cluster.database().sql().update("UPDATE QRTZ_FIRED_TRIGGERS SET fired_time = fired_time - 600000");
		eventually().until(() -> cluster.rows("HISTORY", "outcome = 'SUCCEEDED'") == 1);
	}

	private Stock.Store unclustered(String id) throws Exception {
		Stock.Store stock = Stock.store(cluster);
		stock.setIsClustered(false);
		stock.setInstanceId(id);
		return stock;
	}

	private static TriggerFiredBundle start(Stock.Store stock, JobDetail job) throws Exception {
		OperableTrigger trigger = (OperableTrigger) overdue(job.getKey().getName(), job);
		trigger.computeFirstFireTime(null);
		stock.storeJobAndTrigger(job, trigger);
		return stock.fire();
	}

}
