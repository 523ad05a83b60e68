package dev.quartet.internal.store;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

import dev.quartet.internal.cluster.Notification;
import dev.quartet.internal.cluster.Notifier;
import dev.quartet.internal.jdbc.Keys;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.run.QueuedRun;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;

/**
 * Queues runs, and tells the nodes when they are due.
 */
public final class RunWriter {

	private final RunRepository runs;

	private final RunTriggers triggers;

	private final Coexistence coexistence;

	private final Notifier notifier;

	public RunWriter(RunRepository runs, RunTriggers triggers, Coexistence coexistence, Notifier notifier) {
		this.runs = runs;
		this.triggers = triggers;
		this.coexistence = coexistence;
		this.notifier = notifier;
	}

	/**
	 * Returns whether storing a run of this job needs a transaction on every database.
	 */
	public boolean needsTransaction(JobKey job) {
		return coexistence.keepsRunsAsTriggers(job, null);
	}

	/** Stores the runs, and returns those that it could not because their job is gone. */
	public List<QueuedRun> insert(Session session, List<QueuedRun> queued)
			throws SQLException, JobPersistenceException {
		List<QueuedRun> jobless = new ArrayList<>();
		for (List<QueuedRun> ofJob : byJob(queued)) {
			// Without a transaction, another kind of node has only just appeared.
			if (needsTransaction(ofJob.get(0).job()) && !session.connection().getAutoCommit()
					&& ofJob.stream().allMatch(QueuedRun::fitsTrigger)) {
				jobless.addAll(triggers.store(session, ofJob) ? List.of() : ofJob);
			}
			else {
				jobless.addAll(runs.insert(session, ofJob, RunState.QUEUED) ? List.of() : ofJob);
				notifier.announce(session, notificationOf(ofJob));
			}
		}
		return jobless;
	}

	/** Returns the runs of each job, in the order in which jobs are locked. */
	static List<List<QueuedRun>> byJob(List<QueuedRun> queued) {
		if (queued.size() == 1) {
			return List.of(queued);
		}
		Map<JobKey, List<QueuedRun>> byJob = queued.stream().collect(Collectors.groupingBy(QueuedRun::job));
		return Keys.inLockOrder(byJob.keySet()).stream().map(byJob::get).toList();
	}

	static Notification notificationOf(List<QueuedRun> queued) {
		return Notification.runDue(Math.max(queued.stream().mapToLong(QueuedRun::dueAt).min().orElseThrow(), 1));
	}

}
