package dev.quartet.internal.store;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

import dev.quartet.internal.cluster.DatabaseClock;
import dev.quartet.internal.cluster.Notification;
import dev.quartet.internal.cluster.Notifier;
import dev.quartet.internal.jdbc.Dialect;
import dev.quartet.internal.jdbc.Keys;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.run.QueuedRun;
import dev.quartet.internal.store.RunKeyRepository.RunKey;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;

/**
 * Queues runs where they have to wait, and tells the nodes when they are due.
 */
public final class RunWriter {

	/**
	 * This many runs of one partition go to its lane before they are due. In the job's
	 * lane they would hold up the delayed runs of other partitions.
	 */
	public static final int BULK = 100;

	private final RunRepository runs;

	private final RunTriggers triggers;

	private final Sequences sequences;

	private final Coexistence coexistence;

	private final Notifier notifier;

	private final DatabaseClock clock;

	private final int bulk;

	public RunWriter(RunRepository runs, RunTriggers triggers, Sequences sequences, Coexistence coexistence,
			Notifier notifier, DatabaseClock clock, int bulk) {
		this.runs = runs;
		this.triggers = triggers;
		this.sequences = sequences;
		this.coexistence = coexistence;
		this.notifier = notifier;
		this.clock = clock;
		this.bulk = bulk;
	}

	/** Returns whether storing the run needs a transaction on every database. */
	public boolean needsTransaction(QueuedRun run) {
		return run.routing().sequence() != null || coexistence.keepsRunsAsTriggers(run.job(), null);
	}

	/** Stores new runs, and returns those that it could not because their job is gone. */
	public List<QueuedRun> insert(Session session, List<QueuedRun> queued)
			throws SQLException, JobPersistenceException {
		return insert(session, queued, false);
	}

	/** The same for further attempts, which keep the turn in their sequences. */
	public List<QueuedRun> requeue(Session session, List<QueuedRun> queued)
			throws SQLException, JobPersistenceException {
		return insert(session, queued, true);
	}

	/**
	 * Stores those runs of one job whose keys are free, and returns their ids. They must
	 * not {@linkplain #needsTransaction need a transaction}. On PostgreSQL this is one
	 * statement. On MariaDB it takes a transaction, which must be undone if a key turns
	 * out to be taken or locked.
	 */
	public Set<String> insertWithFreeKeys(Session session, List<QueuedRun> keyed)
			throws SQLException, JobPersistenceException {
		if (session.dialect() == Dialect.MYSQL) {
			return insertWithKeys(session, RunKeyRepository.withFreeKeys(session, keyed));
		}
		Set<String> stored = Set.copyOf(RunKeyRepository.takeAndInsert(keyed.stream().map(RunKey::of).toList(),
				runs.mapper.ofQueued(session, keyed, statesOf(keyed, false))));
		if (!stored.isEmpty()) {
			notifier.announce(session, notificationOf(keyed));
		}
		return stored;
	}

	private Set<String> insertWithKeys(Session session, List<QueuedRun> keyed)
			throws SQLException, JobPersistenceException {
		if (keyed.isEmpty() || !insert(session, keyed).isEmpty()) {
			return Set.of();
		}
		RunKeyRepository.takeOrFail(session, keyed.stream().map(RunKey::of).toList());
		return keyed.stream().map(QueuedRun::id).collect(Collectors.toSet());
	}

	/** Stores a run that waits for its key. Its job must be kept. */
	void insertFollower(Session session, QueuedRun run) throws SQLException, JobPersistenceException {
		runs.insert(session, List.of(run), RunState.FOLLOWING);
		sequences.enter(session, List.of(run));
	}

	/** Queues a locked follower that has got its key. */
	void queueFollower(Session session, QueuedRun locked) throws SQLException {
		if (locked.routing().sequence() != null) {
			sequences.awaitTurn(session, locked);
		}
		else {
			RunRepository.queue(session, List.of(locked.id()), clock.now());
			notifier.announce(session, notificationOf(List.of(locked)));
		}
	}

	/** Writes over a locked run that is not running. It keeps its place in a sequence. */
	void overwrite(Session session, RunRepository.Row locked, QueuedRun run)
			throws SQLException, JobPersistenceException {
		String sequence = run.routing().sequence();
		boolean stays = Objects.equals(locked.run().routing().sequence(), sequence);
		if (!stays) {
			sequences.leave(session, List.of(locked.run()));
			sequences.enter(session, List.of(run));
		}
		runs.overwrite(session, run, (locked.state() == RunState.FOLLOWING) ? RunState.FOLLOWING
				: statesOf(List.of(run), stays && locked.state() != RunState.SEQUENCED).apply(run));
		notifier.announce(session, notificationOf(List.of(run)));
	}

	/** Returns the runs of each job, in the order in which jobs are locked. */
	static List<List<QueuedRun>> byJob(List<QueuedRun> queued) {
		if (queued.isEmpty()) {
			return List.of();
		}
		JobKey first = queued.get(0).job();
		if (queued.stream().allMatch((run) -> run.job().equals(first))) {
			return List.of(queued);
		}
		Map<JobKey, List<QueuedRun>> byJob = queued.stream().collect(Collectors.groupingBy(QueuedRun::job));
		return Keys.inLockOrder(byJob.keySet()).stream().map(byJob::get).toList();
	}

	static Notification notificationOf(List<QueuedRun> queued) {
		return Notification.runDue(Math.max(queued.stream().mapToLong(QueuedRun::dueAt).min().orElseThrow(), 1));
	}

	private List<QueuedRun> insert(Session session, List<QueuedRun> queued, boolean haveTurns)
			throws SQLException, JobPersistenceException {
		List<QueuedRun> jobless = new ArrayList<>();
		for (List<QueuedRun> ofJob : byJob(queued)) {
			// Without a transaction, another kind of node has only just appeared.
			if (coexistence.keepsRunsAsTriggers(ofJob.get(0).job(), null) && !session.connection().getAutoCommit()
					&& ofJob.stream().allMatch(QueuedRun::fitsTrigger)) {
				jobless.addAll(triggers.store(session, ofJob) ? List.of() : ofJob);
			}
			else if (runs.insert(session, ofJob, statesOf(ofJob, haveTurns))) {
				sequences.enter(session, haveTurns ? List.of() : ofJob);
				if (haveTurns || ofJob.stream().anyMatch((run) -> run.routing().sequence() == null)) {
					notifier.announce(session, notificationOf(ofJob));
				}
			}
			else {
				jobless.addAll(ofJob);
			}
		}
		return jobless;
	}

	/**
	 * A delayed run waits in its job's lane, so that no claim has to look at partitions
	 * that have nothing due.
	 */
	private Function<QueuedRun, RunState> statesOf(List<QueuedRun> ofJob, boolean haveTurns) {
		long now = clock.now();
		Map<String, Integer> delayed = new HashMap<>();
		for (QueuedRun run : ofJob) {
			String partition = run.routing().partition();
			if (partition != null && run.dueAt() > now) {
				delayed.merge(partition, 1, Integer::sum);
			}
		}
		return (run) -> {
			if (run.routing().sequence() != null && !haveTurns) {
				return RunState.SEQUENCED;
			}
			String partition = run.routing().partition();
			return (partition != null && (run.dueAt() <= now || delayed.getOrDefault(partition, 0) >= bulk))
					? RunState.PARTITIONED : RunState.QUEUED;
		};
	}

}
