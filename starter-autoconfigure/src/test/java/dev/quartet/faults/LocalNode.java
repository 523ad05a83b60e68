package dev.quartet.faults;

import java.util.List;

import dev.quartet.Attempt;
import dev.quartet.Jobs;
import dev.quartet.Outcome;
import dev.quartet.Run;
import org.quartz.JobBuilder;
import org.quartz.JobKey;
import org.quartz.Scheduler;
import org.quartz.SchedulerException;

import org.springframework.context.ConfigurableApplicationContext;

/**
 * A node in the test's JVM, through which the test calls the cluster.
 */
record LocalNode(ConfigurableApplicationContext context) {

	Jobs jobs() {
		return context.getBean(Jobs.class);
	}

	Scheduler scheduler() {
		return context.getBean(Scheduler.class);
	}

	String enqueue(Object payload) {
		return jobs().enqueue(payload).id();
	}

	/** Leaves new work to the other nodes, and goes on watching them. */
	LocalNode standBy() throws SchedulerException {
		scheduler().standby();
		return this;
	}

	void resume() throws SchedulerException {
		scheduler().start();
	}

	/** Stores a durable job of Quartz's own kind. */
	JobKey add(JobBuilder job, String name) throws SchedulerException {
		scheduler().addJob(job.withIdentity(name).storeDurably().build(), true);
		return new JobKey(name);
	}

	/** Waits until the run has finished, and returns its history. */
	List<Attempt> awaitEnd(String run) {
		return TestCluster.eventually()
			.until(() -> jobs().find(run).orElseThrow(), (found) -> found.state() == Run.State.FINISHED)
			.attempts();
	}

	List<Outcome> awaitOutcomes(String run) {
		return awaitEnd(run).stream().map(Attempt::outcome).toList();
	}

}
