package dev.quartet.internal.enqueue;

import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.Stream;

import dev.quartet.internal.definition.JobCatalog;
import dev.quartet.internal.definition.JobNames;
import dev.quartet.internal.execution.ActiveRun;
import dev.quartet.internal.execution.ActiveRuns;
import dev.quartet.internal.jdbc.CallerTransactions;
import dev.quartet.internal.jdbc.Database;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.jdbc.SqlWork;
import dev.quartet.internal.jdbc.Timeouts;
import dev.quartet.internal.run.QueuedRun;
import dev.quartet.internal.store.ChildRepository;
import dev.quartet.internal.store.JobRepository;
import dev.quartet.internal.store.RunKeys;
import dev.quartet.internal.store.RunRepository;
import dev.quartet.internal.store.RunWriter;
import dev.quartet.internal.store.StepRepository;
import org.jspecify.annotations.Nullable;
import org.quartz.JobDetail;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;

import org.springframework.util.Assert;

/**
 * Queues, cancels and retries runs, in the caller's transaction if it has one.
 */
public final class RunCommands {

	private final CallerTransactions transactions;

	private final RunWriter runs;

	private final RunKeys keys;

	private final JobRepository jobs;

	private final JobCatalog catalog;

	private final RunChanges changes;

	private final ActiveRuns active;

	/** By job, since other jobs have other locks. */
	private final GroupCommit<JobKey, QueuedRun> groups;

	private final KeyedGroupCommit keyedGroups;

	/** The keyed runs of callers' open transactions, which may enqueue the key again. */
	private final Map<String, PendingCommit> openCommits = new ConcurrentHashMap<>();

	public RunCommands(Database database, CallerTransactions transactions, RunWriter runs, RunKeys keys,
			JobRepository jobs, JobCatalog catalog, RunChanges changes, ActiveRuns active) {
		this.transactions = transactions;
		this.runs = runs;
		this.keys = keys;
		this.jobs = jobs;
		this.catalog = catalog;
		this.changes = changes;
		this.active = active;
		this.groups = new GroupCommit<>((job, group) -> database.statement(Timeouts.LONG,
				SqlWork.of((session) -> insert(session, group.get()))));
		this.keyedGroups = new KeyedGroupCommit(database, runs);
	}

	/**
	 * Stores all of the runs or none.
	 * @throws IllegalArgumentException if a job does not exist
	 */
	public boolean enqueue(List<QueuedRun> queued, PendingCommit commit) throws JobPersistenceException {
		SqlWork<Boolean> work = SqlWork.of((session) -> {
			commit.follow(session);
			insert(session, queued);
		});
		if (queued.size() > 1 || runs.needsTransaction(queued.get(0))) {
			return transactions.write(work);
		}
		return transactions.writeOr(work, () -> {
			groups.store(queued.get(0).job(), queued.get(0), queued.get(0).size());
			return true;
		});
	}

	/** The same for runs that are made a chunk at a time, from the given index on. */
	public boolean enqueueAll(IntFunction<List<QueuedRun>> chunks, int count, PendingCommit commit)
			throws JobPersistenceException {
		List<QueuedRun> first = chunks.apply(0);
		if (first.size() == count) {
			return enqueue(first, commit);
		}
		return transactions.writeOrUndo(SqlWork.of((session) -> {
			commit.follow(session);
			for (int from = 0; from < count;) {
				List<QueuedRun> chunk = (from == 0) ? first : chunks.apply(from);
				insert(session, chunk);
				from += chunk.size();
			}
		}));
	}

	/**
	 * Stores a run unless another stands for its key, and returns the id of that run.
	 * @param maxWait null unless the run replaces that other one
	 */
	public String enqueueUnique(QueuedRun offered, @Nullable Duration maxWait, PendingCommit commit)
			throws JobPersistenceException {
		QueuedRun run = (maxWait != null) ? offered.replacedBy(offered, maxWait) : offered;
		ActiveRun caller = active.current();
		SqlWork<String> work = (session) -> {
			String id = null;
			keepJob(session, run.job());
			while (id == null) {
				String holder = (maxWait != null) ? keys.takeToReplace(session, run) : keys.take(session, run);
				if (holder.equals(run.id())) {
					insert(session, List.of(run));
					id = holder;
				}
				else if (maxWait != null) {
					id = keys.replace(session, run, holder, maxWait).orElse(null);
				}
				else {
					id = keys.joinOrFollow(session, run, holder, (caller != null) ? caller.runId() : null).orElse(null);
				}
			}
			if (id.equals(run.id()) && session.belongsToCaller()) {
				commit.follow(session);
				openCommits.put(id, commit);
				session.afterCommit(() -> openCommits.remove(run.id()));
				session.unlessCommitted(() -> openCommits.remove(run.id()));
			}
			return id;
		};
		// A call that replaces mostly finds its key taken.
		if (maxWait != null || !keyedGroups.takes(run)) {
			return transactions.write(work);
		}
		return transactions.writeOr(work, () -> keyedGroups.store(run) ? run.id() : transactions.write(work));
	}

	/** Returns the commit that a keyed run is still waiting for, if it is. */
	PendingCommit openCommitOf(String runId) {
		return openCommits.getOrDefault(runId, new PendingCommit());
	}

	public boolean cancel(String runId) throws JobPersistenceException {
		return transactions.write((session) -> changes.cancel(session, runId));
	}

	/**
	 * Queues a run that ended without success, and returns the new attempt's number.
	 * @throws IllegalStateException if another run has its key
	 */
	public OptionalInt retry(String runId, PendingCommit commit) throws JobPersistenceException {
		return transactions.writeOrUndo((session) -> retry(session, runId, commit, (same) -> same));
	}

	/**
	 * The same in a transaction that is undone if this throws. A run whose sequence the
	 * correction changes lets the old one go on, and joins the end of the new one.
	 */
	public OptionalInt retry(Session session, String runId, PendingCommit commit, Correction correction)
			throws SQLException, JobPersistenceException {
		ChildRepository.lockSteps(session, List.of(runId));
		QueuedRun reopened = changes.reopen(session, runId).orElse(null);
		if (reopened == null) {
			return OptionalInt.empty();
		}
		commit.follow(session);
		QueuedRun run = correction.apply(reopened);
		if (changes.resetError(session, runId)) {
			Assert.state(run.equals(reopened),
					() -> "Run " + runId + " can only be retried as it is, since its stored data could not be read");
			return OptionalInt.of(1);
		}
		keepJob(session, run.job());
		String holder = (run.run().uniqueKey() != null) ? keys.takeOver(session, run) : runId;
		if (!Objects.equals(run.routing().sequence(), reopened.routing().sequence())) {
			changes.releaseSequences(session, List.of(runId));
		}
		if (requeue(session, List.of(run), (same) -> holder.equals(runId)).isEmpty()) {
			throw new IllegalStateException("Run " + runId + " can't be retried: run " + holder
					+ " has its key now. Wait for that run, or cancel it");
		}
		return OptionalInt.of(run.run().attempt());
	}

	/**
	 * Queues retried runs, whose jobs are kept, and returns them. It leaves out one that
	 * has not got its key back, unless its sequence is waiting for it: the run that has
	 * the key now may be waiting there too.
	 */
	public List<QueuedRun> requeue(Session session, List<QueuedRun> retried, Predicate<QueuedRun> hasItsKey)
			throws SQLException, JobPersistenceException {
		Set<String> resumed = changes.resumeSequences(session, retried);
		List<QueuedRun> withTurn = retried.stream()
			.filter((run) -> resumed.contains(run.id()))
			.map((run) -> hasItsKey.test(run) ? run : run.withKey(null))
			.toList();
		List<QueuedRun> others = retried.stream()
			.filter((run) -> !resumed.contains(run.id()))
			.filter(hasItsKey)
			.toList();
		runs.requeue(session, ChildRepository.reopen(session, withTurn));
		insert(session, ChildRepository.reopen(session, others));
		List<QueuedRun> queued = Stream.concat(withTurn.stream(), others.stream()).toList();
		StepRepository.retryChildren(session, queued.stream().map(QueuedRun::id).toList());
		return queued;
	}

	List<String> holdersOf(JobKey job, String key) throws JobPersistenceException {
		return transactions.read((session) -> keys.holdersOf(session, job, key));
	}

	/** The follower goes first, or it would get the key and might start. */
	boolean cancelByKey(JobKey job, String key) throws JobPersistenceException {
		return transactions.write((session) -> {
			changes.beforeChange(session);
			jobs.keep(session, List.of(job));
			List<String> tried = List.of();
			while (true) {
				QueuedRun holder = keys.lockHolder(session, job, key).map(RunRepository.Row::run).orElse(null);
				if (holder != null) {
					if (holder.run().follower() != null) {
						changes.cancelUnfinished(session, holder.run().follower());
					}
					return changes.cancelUnfinished(session, holder.id());
				}
				// The key has just been passed on, or its run is a trigger or is gone.
				List<String> holders = keys.holdersOf(session, job, key);
				if (holders.equals(tried)) {
					return !holders.isEmpty() && changes.cancelUnfinished(session, holders.get(holders.size() - 1));
				}
				tried = holders;
			}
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

	/** Stores new runs, and any of their declared jobs that someone has deleted. */
	public void insert(Session session, List<QueuedRun> queued) throws SQLException, JobPersistenceException {
		for (List<QueuedRun> jobless = runs.insert(session, queued); !jobless.isEmpty(); jobless = runs.insert(session,
				jobless)) {
			restore(session, jobless.get(0).job());
		}
	}

	/** The job is locked before the key, as its deletion locks them. */
	private void keepJob(Session session, JobKey job) throws SQLException, JobPersistenceException {
		while (jobs.keep(session, List.of(job)).isEmpty()) {
			restore(session, job);
		}
	}

	/** A declared job that someone has deleted is stored again. */
	private void restore(Session session, JobKey job) throws SQLException, JobPersistenceException {
		JobDetail declared = catalog.detail(job);
		if (declared == null) {
			throw new IllegalArgumentException("The job '" + JobNames.of(job) + "' no longer exists");
		}
		jobs.storeIfAbsent(session, declared);
	}

	/** Changes the time or the payload of a run that is being retried. */
	@FunctionalInterface
	public interface Correction {

		QueuedRun apply(QueuedRun retried) throws SQLException;

	}

}
