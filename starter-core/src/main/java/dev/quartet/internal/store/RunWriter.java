package dev.quartet.internal.store;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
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

	private final Coexistence coexistence;

	private final Notifier notifier;

	public RunWriter(RunRepository runs, Coexistence coexistence, Notifier notifier) {
		this.runs = runs;
		this.coexistence = coexistence;
		this.notifier = notifier;
	}

	/** Stores the runs, and returns those that it could not because their job is gone. */
	public List<QueuedRun> insert(Session session, List<QueuedRun> queued)
			throws SQLException, JobPersistenceException {
		Map<JobKey, List<QueuedRun>> byJob = queued.stream().collect(Collectors.groupingBy(QueuedRun::job));
		Set<JobKey> held = coexistence.heldJobs(session, byJob.keySet());
		List<QueuedRun> jobless = new ArrayList<>();
		for (JobKey job : Keys.inLockOrder(byJob.keySet())) {
			jobless.addAll(runs.insert(session, job, Objects.requireNonNull(byJob.get(job)),
					held.contains(job) ? TriggerStates.BLOCKED : TriggerStates.WAITING));
		}
		notifier.announce(session,
				Notification.due(queued.stream().mapToLong(QueuedRun::dueAt).min().orElse(Notification.NEVER)));
		return jobless;
	}

}
