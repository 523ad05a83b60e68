package dev.quartet.internal.completion;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

import dev.quartet.internal.cluster.Lease;
import dev.quartet.internal.cluster.Membership;
import dev.quartet.internal.cluster.Notification;
import dev.quartet.internal.cluster.Notifier;
import dev.quartet.internal.history.HistoryRepository;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.run.AttemptResult;
import dev.quartet.internal.run.ClaimedRun;
import dev.quartet.internal.run.QueuedRun;
import dev.quartet.internal.store.Coexistence;
import dev.quartet.internal.store.FiredTriggerRepository;
import dev.quartet.internal.store.RunKeyRepository;
import dev.quartet.internal.store.RunWriter;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;

/**
 * Stores the results of some attempts, with their history and any further attempts, in
 * one transaction. Deleting an attempt's row of {@code FIRED_TRIGGERS} is the proof of
 * ownership: whoever finds it gone changes nothing.
 */
public final class CompletionWriter {

	private final Membership membership;

	private final Coexistence coexistence;

	private final ScheduleEffects effects;

	private final RunWriter runs;

	private final HistoryRepository history;

	private final Notifier notifier;

	public CompletionWriter(Membership membership, Coexistence coexistence, ScheduleEffects effects, RunWriter runs,
			HistoryRepository history, Notifier notifier) {
		this.membership = membership;
		this.coexistence = coexistence;
		this.effects = effects;
		this.runs = runs;
		this.history = history;
		this.notifier = notifier;
	}

	/** Returns the results that took effect. */
	List<AttemptResult> write(Session session, Lease lease, List<AttemptResult> offered)
			throws SQLException, JobPersistenceException {
		if (!offered.stream().allMatch(CompletionWriter::changesOnlyItsRun)) {
			coexistence.beforeChange(session);
		}
		membership.fence(session, lease);
		List<AttemptResult> results = release(session, offered);
		List<JobKey> nonDurable = effects.apply(session, results);
		results = queueFurtherAttempts(session, results);
		effects.removeJobsLeftWithoutTriggers(session, nonDurable);
		coexistence.afterCompletion(session, results);
		record(session, results);
		return results;
	}

	/**
	 * Deletes the attempts' rows. Returns the results of those that this node still
	 * owned, marked as cancelled where that was requested.
	 */
	private List<AttemptResult> release(Session session, List<AttemptResult> offered) throws SQLException {
		Set<String> owned = new HashSet<>(
				FiredTriggerRepository.delete(session, offered.stream().map((result) -> result.claim().id()).toList()));
		Set<String> cancelled = new HashSet<>(FiredTriggerRepository.deleteNotes(session, owned));
		return cancel(offered.stream().filter((result) -> owned.contains(result.claim().id())).toList(),
				(run) -> cancelled.contains(run.id()));
	}

	/** A run whose job has been deleted meanwhile ends here, as cancelled. */
	private List<AttemptResult> queueFurtherAttempts(Session session, List<AttemptResult> results)
			throws SQLException, JobPersistenceException {
		List<QueuedRun> further = results.stream().map(AttemptResult::next).filter(Objects::nonNull).toList();
		Set<String> jobless = runs.insert(session, further).stream().map(QueuedRun::id).collect(Collectors.toSet());
		return jobless.isEmpty() ? results : cancel(results, (run) -> jobless.contains(run.runId()));
	}

	private List<AttemptResult> cancel(List<AttemptResult> results, Predicate<ClaimedRun> which) {
		return results.stream()
			.map((result) -> which.test(result.claim()) ? result.cancelled(membership.clock().now()) : result)
			.toList();
	}

	private void record(Session session, List<AttemptResult> results) throws SQLException, JobPersistenceException {
		List<RunKeyRepository.RunKey> keys = new ArrayList<>();
		Notification notification = Notification.NONE;
		for (AttemptResult result : results) {
			ClaimedRun run = result.claim();
			if (result.next() == null && run.run().uniqueKey() != null) {
				keys.add(new RunKeyRepository.RunKey(run.job().getName(), run.run().uniqueKey(), run.runId()));
			}
			if (result.next() == null && QueuedRun.GROUP.equals(run.trigger().getGroup())) {
				notification = notification.and(Notification.FINISHES);
			}
			if (run.traits().exclusive() || result.effects().nextFireTime() != null) {
				notification = notification.and(Notification.DUE_NOW);
			}
		}
		RunKeyRepository.release(session, keys);
		history.record(session, results.stream().flatMap((result) -> result.entry().stream()).toList());
		notifier.announce(session, notification);
	}

	private static boolean changesOnlyItsRun(AttemptResult result) {
		ClaimedRun run = result.claim();
		return run.origin() == null && run.traits().durable() && !run.traits().exclusive()
				&& result.effects().jobData() == null;
	}

}
