package dev.quartet.internal.enqueue;

import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

import dev.quartet.Attempt;
import dev.quartet.Run;
import dev.quartet.internal.cluster.DatabaseClock;
import dev.quartet.internal.definition.JobNames;
import dev.quartet.internal.history.HistoryRepository;
import dev.quartet.internal.jdbc.CallerTransactions;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.run.HistoryEntry;
import dev.quartet.internal.run.QueuedRun;
import dev.quartet.internal.store.AttemptRepository;
import dev.quartet.internal.store.FiredTriggerRepository;
import dev.quartet.internal.store.RunRepository;
import dev.quartet.internal.store.RunTriggers;
import dev.quartet.internal.store.TriggerRow;
import org.jspecify.annotations.Nullable;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;

/**
 * Finds runs and their results.
 */
public final class RunLookup {

	private final CallerTransactions transactions;

	private final RunRepository runs;

	private final RunTriggers triggers;

	private final HistoryRepository history;

	private final DatabaseClock clock;

	public RunLookup(CallerTransactions transactions, RunRepository runs, RunTriggers triggers,
			HistoryRepository history, DatabaseClock clock) {
		this.transactions = transactions;
		this.runs = runs;
		this.triggers = triggers;
		this.history = history;
		this.clock = clock;
	}

	/** Returns the time by the clock that decides what is due. */
	public long now() {
		return clock.now();
	}

	public Optional<Run> find(String runId) throws JobPersistenceException {
		return transactions.read((session) -> find(session, runId, -1));
	}

	/**
	 * Returns a run's job and data, unless it has finished or is a plain job's firing.
	 */
	public Optional<QueuedRun> unfinished(String runId) throws JobPersistenceException {
		return transactions.read((session) -> {
			Optional<QueuedRun> run = runs.find(session, runId).map(RunRepository.Row::run);
			Optional<TriggerRow> trigger = run.isPresent() ? Optional.empty() : triggers.find(session, runId);
			return trigger.isPresent() ? Optional.of(triggers.decode(trigger.get())) : run;
		});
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
		Set<String> missing = new HashSet<>(runIds);
		return transactions.read((session) -> {
			runs.existing(session, missing).forEach(missing::remove);
			triggers.existing(session, missing).forEach(missing::remove);
			List<String> forgotten = new ArrayList<>();
			for (String runId : missing) {
				if (find(session, runId, -1).isEmpty()) {
					forgotten.add(runId);
				}
			}
			return forgotten;
		});
	}

	/**
	 * Reads the tables one after another, so a run that moves meanwhile can be missed.
	 * The read is repeated once, and again for as long as the run's history grows.
	 */
	private Optional<Run> find(Session session, String runId, int attemptsBefore) throws SQLException {
		Unfinished unfinished = findUnfinished(session, runId).orElse(null);
		List<HistoryEntry> entries = history.attempts(session, runId);
		List<Attempt> attempts = entries.stream().map(HistoryEntry::attempt).toList();
		HistoryEntry last = entries.isEmpty() ? null : entries.get(entries.size() - 1);
		if (unfinished != null && unfinished.attempt() != null) {
			return Optional.of(new Run(runId, JobNames.of(unfinished.job()), Run.State.RUNNING, null, unfinished.node(),
					AttemptRepository.progress(session, unfinished.attempt()), attempts));
		}
		if (last != null && last.last()) {
			return Optional.of(new Run(runId, JobNames.of(last.job()), Run.State.FINISHED, null, null, null, attempts));
		}
		if (unfinished == null) {
			// A success is pruned sooner than the failed attempts that led up to it.
			return (attempts.size() > attemptsBefore) ? find(session, runId, attempts.size()) : Optional.empty();
		}
		Instant dueAt = (unfinished.dueAt() > 0) ? Instant.ofEpochMilli(unfinished.dueAt()) : null;
		return Optional
			.of(new Run(runId, JobNames.of(unfinished.job()), Run.State.QUEUED, dueAt, null, null, attempts));
	}

	private Optional<Unfinished> findUnfinished(Session session, String runId) throws SQLException {
		RunRepository.Row row = runs.find(session, runId).orElse(null);
		if (row != null) {
			return Optional
				.of((row.claim() != null) ? new Unfinished(row.run().job(), 0, row.attemptId(), row.claim().node())
						: new Unfinished(row.run().job(), row.run().dueAt(), null, null));
		}
		Optional<TriggerRow> trigger = triggers.find(session, runId);
		return FiredTriggerRepository.find(session, runId)
			.map((fired) -> new Unfinished(fired.job(), 0, fired.id(), fired.node()))
			.or(() -> trigger.map((queued) -> new Unfinished(queued.job(), queued.next(), null, null)));
	}

	private record Unfinished(JobKey job, long dueAt, @Nullable String attempt, @Nullable String node) {
	}

}
