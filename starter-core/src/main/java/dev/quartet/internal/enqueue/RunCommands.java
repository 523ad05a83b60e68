package dev.quartet.internal.enqueue;

import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

import dev.quartet.internal.definition.JobCatalog;
import dev.quartet.internal.definition.JobDefinition;
import dev.quartet.internal.definition.JobNames;
import dev.quartet.internal.jdbc.CallerTransactions;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.jdbc.SqlWork;
import dev.quartet.internal.run.HistoryEntry;
import dev.quartet.internal.run.QueuedRun;
import dev.quartet.internal.run.RunData;
import dev.quartet.internal.store.JobRepository;
import dev.quartet.internal.store.RunKeyRepository;
import dev.quartet.internal.store.RunWriter;
import org.quartz.JobDetail;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;
import org.quartz.Trigger;

/**
 * Queues, cancels and retries runs, in the caller's transaction if it has one.
 */
public final class RunCommands {

	private final CallerTransactions transactions;

	private final RunWriter runs;

	private final JobRepository jobs;

	private final JobCatalog catalog;

	private final RunLookup lookup;

	private final RunChanges changes;

	public RunCommands(CallerTransactions transactions, RunWriter runs, JobRepository jobs, JobCatalog catalog,
			RunLookup lookup, RunChanges changes) {
		this.transactions = transactions;
		this.runs = runs;
		this.jobs = jobs;
		this.catalog = catalog;
		this.lookup = lookup;
		this.changes = changes;
	}

	/**
	 * Stores all of the runs or none.
	 * @param unlessCommitted is called if the caller's transaction does not commit
	 * @throws IllegalArgumentException if a job does not exist
	 */
	public void enqueue(List<QueuedRun> queued, Runnable unlessCommitted) throws JobPersistenceException {
		SqlWork<Boolean> work = SqlWork.of((session) -> insert(session, queued, unlessCommitted));
		if (queued.size() == 1) {
			transactions.writeDirectly(work);
		}
		else {
			transactions.write(work);
		}
	}

	/** Stores a run unless its key is taken, and returns the id of the key's run. */
	public String enqueueUnique(QueuedRun run, String key, Runnable unlessCommitted) throws JobPersistenceException {
		return transactions.write((session) -> {
			String holder = takeKey(session, run, key);
			if (holder.equals(run.id())) {
				insert(session, List.of(run), unlessCommitted);
			}
			return holder;
		});
	}

	public boolean cancel(String runId) throws JobPersistenceException {
		return transactions.write((session) -> changes.cancel(session, runId));
	}

	/** Queues a run that ended without success, and returns the new attempt's number. */
	public OptionalInt retry(String runId, Runnable unlessCommitted) throws JobPersistenceException {
		return transactions.writeOrUndo((session) -> {
			HistoryEntry last = changes.reopen(session, runId).orElse(null);
			if (last == null) {
				return OptionalInt.empty();
			}
			JobDefinition definition = catalog.definition(last.job());
			QueuedRun run = last.reopen(lookup.now(),
					(definition != null) ? definition.priority() : Trigger.DEFAULT_PRIORITY);
			if (run.data().get(RunData.UNIQUE_KEY) instanceof String key) {
				takeKey(session, run, key);
			}
			if (changes.resetError(session, runId)) {
				session.unlessCallerCommits(unlessCommitted);
				return OptionalInt.of(1);
			}
			insert(session, List.of(run), unlessCommitted);
			return OptionalInt.of(last.attempt().number() + 1);
		});
	}

	boolean exists(JobKey job) throws JobPersistenceException {
		return transactions.read((session) -> jobs.row(session, job).isPresent());
	}

	/**
	 * Returns whether this node may run the job. It fails for one whose class is missing.
	 */
	boolean mayRunHere(JobKey key) throws JobPersistenceException {
		return transactions.read((session) -> Optional.ofNullable(jobs.find(session, key)))
			.filter(catalog::mayRun)
			.isPresent();
	}

	/** A declared job that someone has deleted is stored again. */
	private void insert(Session session, List<QueuedRun> queued, Runnable unlessCommitted)
			throws SQLException, JobPersistenceException {
		session.unlessCallerCommits(unlessCommitted);
		lookup.expectUntilCommit(session, queued);
		List<QueuedRun> jobless = runs.insert(session, queued);
		while (!jobless.isEmpty()) {
			JobKey key = jobless.get(0).job();
			JobDetail declared = catalog.detail(key);
			if (declared == null) {
				throw new IllegalArgumentException("The job '" + JobNames.of(key) + "' no longer exists");
			}
			jobs.storeIfAbsent(session, declared);
			jobless = runs.insert(session, jobless);
		}
	}

	private static String takeKey(Session session, QueuedRun run, String key) throws SQLException {
		return RunKeyRepository.take(session, new RunKeyRepository.RunKey(run.job().getName(), key, run.id()));
	}

}
