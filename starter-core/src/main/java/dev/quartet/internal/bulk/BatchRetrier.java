package dev.quartet.internal.bulk;

import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

import dev.quartet.Attempt;
import dev.quartet.Outcome;
import dev.quartet.internal.definition.JobCatalog;
import dev.quartet.internal.enqueue.RunChanges;
import dev.quartet.internal.enqueue.RunCommands;
import dev.quartet.internal.history.HistoryChanges;
import dev.quartet.internal.jdbc.Keys;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.run.HistoryEntry;
import dev.quartet.internal.run.QueuedRun;
import dev.quartet.internal.store.ChildRepository;
import dev.quartet.internal.store.Chunks;
import dev.quartet.internal.store.JobRepository;
import dev.quartet.internal.store.RunKeys;
import dev.quartet.internal.store.RunTriggers;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;

/**
 * Retries a chunk of runs, and leaves out those that {@link RunCommands#retry} would
 * refuse.
 */
public final class BatchRetrier {

	private final HistoryChanges history;

	private final JobRepository jobs;

	private final RunTriggers triggers;

	private final RunKeys keys;

	private final RunCommands commands;

	private final RunChanges changes;

	private final JobCatalog catalog;

	public BatchRetrier(HistoryChanges history, JobRepository jobs, RunTriggers triggers, RunKeys keys,
			RunCommands commands, RunChanges changes, JobCatalog catalog) {
		this.history = history;
		this.jobs = jobs;
		this.triggers = triggers;
		this.keys = keys;
		this.commands = commands;
		this.changes = changes;
		this.catalog = catalog;
	}

	/**
	 * Queues those of the runs that still have one of the outcomes, and returns how many.
	 */
	public int retry(Session session, List<String> runIds, Set<Outcome> outcomes, long now)
			throws SQLException, JobPersistenceException {
		return retry(session, runIds, (last) -> outcomes.contains(last.outcome()), now);
	}

	/** The same for the runs whose last attempts pass a test, once they are locked. */
	int retry(Session session, List<String> runIds, Predicate<Attempt> wanted, long now)
			throws SQLException, JobPersistenceException {
		ChildRepository.lockSteps(session, runIds);
		List<HistoryChanges.Last> attempts = history.lastOf(session, runIds);
		int retried = 0;
		for (List<HistoryChanges.Last> some : Chunks.bySize(attempts, HistoryChanges.Last::bytes)) {
			retried += retry(session, history.lock(session, some.stream().map(HistoryChanges.Last::key).toList())
				.stream()
				.filter((last) -> wanted.test(last.attempt()) && last.canBeRetried() && !RunChanges.lacksPayload(last))
				.toList(), now);
		}
		return retried;
	}

	private int retry(Session session, List<HistoryEntry> locked, long now)
			throws SQLException, JobPersistenceException {
		Set<String> retried = new HashSet<>();
		for (String runId : triggers.existing(session, locked.stream().map(HistoryEntry::runId).toList())) {
			if (changes.resetError(session, runId)) {
				retried.add(runId);
			}
		}
		Set<JobKey> stored = jobs.keep(session, Keys.inLockOrder(locked.stream().map(HistoryEntry::job).toList()));
		List<QueuedRun> runs = locked.stream()
			.filter((last) -> !retried.contains(last.runId())
					&& (stored.contains(last.job()) || catalog.detail(last.job()) != null))
			.map((last) -> last.reopen(now, catalog.priorityOf(last.job())))
			.toList();
		Set<String> holders = keys.takeFree(session,
				runs.stream().filter((run) -> run.run().uniqueKey() != null).toList());
		commands.requeue(session, runs, (run) -> run.run().uniqueKey() == null || holders.contains(run.id()))
			.forEach((run) -> retried.add(run.id()));
		if (!retried.isEmpty()) {
			history.reopen(session, locked.stream().filter((last) -> retried.contains(last.runId())).toList());
		}

		return retried.size();
	}

}
