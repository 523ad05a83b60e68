package dev.quartet.internal.enqueue;

import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

import dev.quartet.Attempt;
import dev.quartet.Run;
import dev.quartet.internal.cluster.DatabaseClock;
import dev.quartet.internal.definition.JobNames;
import dev.quartet.internal.history.HistoryRepository;
import dev.quartet.internal.jdbc.CallerTransactions;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.run.HistoryEntry;
import dev.quartet.internal.run.QueuedRun;
import dev.quartet.internal.store.FiredTriggerRepository;
import dev.quartet.internal.store.RunRepository;
import dev.quartet.internal.store.TriggerRepository;
import dev.quartet.internal.store.TriggerRow;
import org.quartz.JobPersistenceException;

/**
 * Finds runs and their results.
 */
public final class RunLookup {

	private final CallerTransactions transactions;

	private final TriggerRepository triggers;

	private final RunRepository runs;

	private final HistoryRepository history;

	private final DatabaseClock clock;

	/** Runs that no other connection can find yet, such as those of open transactions. */
	private final Set<String> expected = ConcurrentHashMap.newKeySet();

	public RunLookup(CallerTransactions transactions, TriggerRepository triggers, RunRepository runs,
			HistoryRepository history, DatabaseClock clock) {
		this.transactions = transactions;
		this.triggers = triggers;
		this.runs = runs;
		this.history = history;
		this.clock = clock;
	}

	/** Returns the time by the clock that decides what is due. */
	public long now() {
		return clock.now();
	}

	public Optional<Run> find(String runId) throws JobPersistenceException {
		return transactions.read((session) -> find(session, runId, 0));
	}

	/** Returns the last attempts of those runs that have finished. */
	public List<HistoryEntry> finished(Collection<String> runIds) throws JobPersistenceException {
		return transactions.read((session) -> history.lastAttempts(session, runIds));
	}

	/**
	 * Returns the JSON of a run's result. The caller's transaction may have a snapshot
	 * from before the run ended.
	 */
	public Optional<String> result(String runId) throws JobPersistenceException {
		return transactions.readCommitted((session) -> history.result(session, runId));
	}

	/** Returns those of the runs that were rolled back or have been pruned. */
	List<String> forgotten(Collection<String> runIds) throws JobPersistenceException {
		Set<String> missing = runIds.stream().filter((id) -> !expected.contains(id)).collect(Collectors.toSet());
		return transactions.read((session) -> {
			runs.existing(session, missing).forEach(missing::remove);
			List<String> forgotten = new ArrayList<>();
			for (String runId : missing) {
				if (find(session, runId, 0).isEmpty()) {
					forgotten.add(runId);
				}
			}
			return forgotten;
		});
	}

	/** Notes a run that will be stored later. */
	void expect(String runId) {
		expected.add(runId);
	}

	void expectUntilCommit(Session session, List<QueuedRun> queued) {
		if (session.belongsToCaller()) {
			Runnable ended = () -> queued.forEach((run) -> expected.remove(run.id()));
			queued.forEach((run) -> expect(run.id()));
			session.afterCommit(ended);
			session.unlessCommitted(ended);
		}
	}

	/**
	 * Reads the queue, the running attempts and the history, in the order in which a run
	 * moves. A run that has just failed an attempt can be missed; its history has then
	 * grown, and the read is repeated.
	 */
	private Optional<Run> find(Session session, String runId, int attemptsBefore) throws SQLException {
		List<TriggerRow> queued = triggers.rows(session, List.of(QueuedRun.keyOf(runId)));
		FiredTriggerRepository.RunningAttempt running = FiredTriggerRepository.running(session, runId).orElse(null);
		List<HistoryEntry> entries = history.attempts(session, runId);
		List<Attempt> attempts = entries.stream().map(HistoryEntry::attempt).toList();
		HistoryEntry last = entries.isEmpty() ? null : entries.get(entries.size() - 1);
		if (running != null) {
			return Optional.of(new Run(runId, JobNames.of(running.job()), Run.State.RUNNING, null, running.node(),
					running.progress(), attempts));
		}
		if (last != null && last.last()) {
			return Optional.of(new Run(runId, JobNames.of(last.job()), Run.State.FINISHED, null, null, null, attempts));
		}
		if (queued.isEmpty()) {
			// A success is pruned sooner than the failed attempts that led up to it.
			return (attempts.size() > attemptsBefore) ? find(session, runId, attempts.size()) : Optional.empty();
		}
		TriggerRow trigger = queued.get(0);
		Instant dueAt = (trigger.next() > 0) ? Instant.ofEpochMilli(trigger.next()) : null;
		return Optional.of(new Run(runId, JobNames.of(trigger.job()), Run.State.QUEUED, dueAt, null, null, attempts));
	}

}
