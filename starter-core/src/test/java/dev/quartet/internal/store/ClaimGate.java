package dev.quartet.internal.store;

import java.util.concurrent.CompletableFuture;

import org.quartz.JobDetail;
import org.quartz.SchedulerException;
import org.quartz.Trigger;
import org.quartz.listeners.TriggerListenerSupport;

import static dev.quartet.internal.store.Samples.in;
import static dev.quartet.internal.store.Samples.trigger;

/**
 * Holds a node's claim after its commit, before the node knows of its runs. That is when
 * listeners hear of a misfire.
 */
final class ClaimGate extends TriggerListenerSupport implements AutoCloseable {

	private final CompletableFuture<Void> reached = new CompletableFuture<>();

	private final CompletableFuture<Void> opened = new CompletableFuture<>();

	ClaimGate(TestNode node) throws SchedulerException {
		node.scheduler().getListenerManager().addTriggerListener(this);
	}

	/** Returns a trigger whose claim stops at the gate. */
	static Trigger bait(JobDetail job) {
		return trigger("bait", job, in(TestCluster.MISFIRE_THRESHOLD.plusMinutes(1).negated())).build();
	}

	boolean isReached() {
		return reached.isDone();
	}

	@Override
	public String getName() {
		return "gate";
	}

	@Override
	public void triggerMisfired(Trigger trigger) {
		reached.complete(null);
		opened.join();
	}

	@Override
	public void close() {
		opened.complete(null);
	}

}
