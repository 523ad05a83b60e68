package dev.quartet.internal.store;

import java.time.Duration;
import java.util.Date;

import dev.quartet.internal.definition.JobDefinition;
import dev.quartet.internal.definition.MethodJob;
import dev.quartet.internal.run.QueuedRun;
import dev.quartet.internal.run.RunIds;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.quartz.JobDataMap;
import org.quartz.JobDetail;
import org.quartz.SchedulerException;
import org.quartz.Trigger;

import static dev.quartet.internal.store.Samples.in;
import static dev.quartet.internal.store.Samples.trigger;

/**
 * Runs a test class on each server, on tables that Quartz's own script has made.
 */
@ParameterizedClass
@EnumSource(Stock.Server.class)
abstract class OnStockTables {

	private static TestDatabase database;

	@Parameter
	Stock.Server server;

	TestCluster cluster;

	Ledger ledger;

	@BeforeParameterizedClassInvocation
	static void createTables(Stock.Server server) {
		database = server.newDatabase();
	}

	@AfterParameterizedClassInvocation
	static void closeDatabase() {
		database.close();
	}

	@BeforeEach
	void openCluster() {
		cluster = new TestCluster(database);
		ledger = cluster.ledger();
	}

	@AfterEach
	void closeCluster() throws SchedulerException {
		cluster.close();
	}

	static Trigger overdue(String name, JobDetail job) {
		return trigger(name, job, in(Duration.ofMinutes(-1))).build();
	}

	static QueuedRun overdueRun(JobDetail job) {
		return runOf(job, in(Duration.ofMinutes(-1)));
	}

	static QueuedRun runOf(JobDetail job, Date due) {
		return new QueuedRun(RunIds.next(), job.getKey(), due.getTime(), Trigger.DEFAULT_PRIORITY, new JobDataMap());
	}

	/**
	 * Declares a job that stock can't load. It can be claimed, but has no method to run.
	 */
	static JobDetail annotatedJob(TestNode node) throws SchedulerException {
		JobDefinition definition = JobDefinition.builder("annotated", "a test", MethodJob.class).build();
		JobDetail job = definition.detail();
		node.parts().catalog().add(definition);
		node.parts().catalog().add(job);
		node.scheduler().addJob(job, false);
		return job;
	}

	/** Makes the annotated job write to the ledger on this node. */
	static void makeRunnable(TestNode node) {
		node.parts().catalog().add(Samples.job("annotated"));
	}

	int inState(String state) {
		return cluster.rows("TRIGGERS", "trigger_state = '" + state + "'");
	}

}
