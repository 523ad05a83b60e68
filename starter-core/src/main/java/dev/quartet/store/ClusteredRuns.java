package dev.quartet.store;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

import dev.quartet.Attempt;
import dev.quartet.Run;
import dev.quartet.cluster.News;
import dev.quartet.execution.HistoryEntry;
import dev.quartet.execution.JobDefinition;
import dev.quartet.execution.JobNames;
import dev.quartet.execution.QueuedRun;
import dev.quartet.execution.RunData;
import dev.quartet.execution.RunStore;
import dev.quartet.firing.Node;
import dev.quartet.jdbc.Calls;
import dev.quartet.jdbc.Keys;
import dev.quartet.jdbc.Patience;
import dev.quartet.jdbc.Session;
import dev.quartet.jdbc.Work;
import dev.quartet.rows.Tables;
import dev.quartet.rows.TriggerRow;
import org.jspecify.annotations.Nullable;
import org.quartz.JobDetail;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;
import org.quartz.Trigger;
import org.quartz.TriggerKey;

import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Queues, finds, cancels and retries runs in the database.
 */
final class ClusteredRuns implements RunStore {

	private final ClusterNode cluster;

	private final Node node;

	private final Calls calls;

	private final Tables tables;

	/**
	 * The runs whose enqueuing transactions are open, which no other connection can find.
	 */
	private final Set<String> uncommitted = ConcurrentHashMap.newKeySet();

	ClusteredRuns(ClusterNode cluster) {
		this.cluster = cluster;
		this.node = cluster.parts();
		this.calls = cluster.calls();
		this.tables = node.tables();
	}

	@Override
	public long now() {
		return node.now();
	}

	@Override
	public void enqueue(List<QueuedRun> runs, Runnable unlessCommitted) throws JobPersistenceException {
		Work<Boolean> work = Work.of((session) -> {
			session.unlessCallerCommits(unlessCommitted);
			insert(session, runs);
		});
		if (runs.size() == 1) {
			calls.writeDirectly(work);
		}
		else {
			calls.write(work);
		}
	}

	@Override
	public String enqueueUnique(QueuedRun run, String key, Runnable unlessCommitted) throws JobPersistenceException {
		return calls.write((session) -> {
			String holder = tables.runs().takeKey(session, run, key);
			if (holder.equals(run.id())) {
				session.unlessCallerCommits(unlessCommitted);
				insert(session, List.of(run));
			}
			return holder;
		});
	}

	@Override
	public void runHere(QueuedRun run) throws JobPersistenceException {
		// This fails for a job whose class is missing, which the claim would wait for.
		JobDetail job = calls.read((session) -> Optional.ofNullable(tables.jobs().find(session, run.job())))
			.orElse(null);
		if (job == null || !node.execution().catalog().mayRun(job)) {
			throw new IllegalArgumentException(
					"The job '" + JobNames.of(run.job()) + "' is disabled, or belongs to another application");
		}
		// It is stored only when it can start.
		uncommitted.add(run.id());
		cluster.worker().runOnly(run);
	}

	@Override
	public Optional<Run> find(String runId) throws JobPersistenceException {
		return calls.read((session) -> find(session, runId, 0));
	}

	@Override
	public boolean cancel(String runId) throws JobPersistenceException {
		// The last look finds a run that went back to the queue between the first two.
		return calls.write((session) -> cancelRunning(session, runId) || cancelQueued(session, runId)
				|| cancelRunning(session, runId) || cancelQueued(session, runId));
	}

	@Override
	public OptionalInt retry(String runId, Runnable unlessCommitted) throws JobPersistenceException {
		return calls.writeOrUndo((session) -> {
			Optional<HistoryEntry> last = tables.history().reopen(session, runId);
			if (last.isEmpty()) {
				return OptionalInt.empty();
			}
			session.unlessCallerCommits(unlessCommitted);
			JobDefinition definition = node.execution().catalog().definition(last.get().job());
			QueuedRun run = last.get()
				.reopen(now(), (definition != null) ? definition.priority() : Trigger.DEFAULT_PRIORITY);
			if (run.data().get(RunData.UNIQUE_KEY) instanceof String key) {
				tables.runs().takeKey(session, run, key);
			}
			// A run whose trigger could not be read still has it, with the only copy of
			// its data.
			TriggerKey key = QueuedRun.keyOf(runId);
			if (tables.triggers().state(session, key) == Trigger.TriggerState.ERROR) {
				tables.stock().lock(session);
				tables.pauses().resetError(session, key);
				return OptionalInt.of(1);
			}
			insert(session, List.of(run));
			return OptionalInt.of(last.get().attempt().number() + 1);
		});
	}

	@Override
	public List<HistoryEntry> finished(Collection<String> runIds) throws JobPersistenceException {
		return calls.read((session) -> tables.history().lastAttempts(session, runIds));
	}

	@Override
	public Optional<String> result(String runId) throws JobPersistenceException {
		try {
			// The caller's transaction may have a snapshot from before the run ended.
			return node.database().transaction(Patience.PATIENT, (session) -> tables.history().result(session, runId));
		}
		catch (SQLException ex) {
			throw new JobPersistenceException("The result could not be read: " + ex.getMessage(), ex);
		}
	}

	@Override
	public List<String> forgotten(Collection<String> runIds) throws JobPersistenceException {
		Set<String> missing = runIds.stream().filter((id) -> !uncommitted.contains(id)).collect(Collectors.toSet());
		return calls.read((session) -> {
			session.sql("stored-runs").texts("runs", missing).strings().forEach(missing::remove);
			List<String> forgotten = new ArrayList<>();
			for (String runId : missing) {
				if (find(session, runId, 0).isEmpty()) {
					forgotten.add(runId);
				}
			}
			return forgotten;
		});
	}

	@Override
	public void onFinishes(Runnable listener) {
		node.broadcaster().subscribe((news) -> {
			if (news.finishes()) {
				listener.run();
			}
		});
	}

	@Override
	public Duration pollInterval() {
		return cluster.pollInterval();
	}

	/**
	 * Reads in the order in which a run moves. Only a run that has just failed an attempt
	 * can slip through, and that shows as a history longer than at the look before.
	 */
	private Optional<Run> find(Session session, String runId, int attemptsBefore) throws SQLException {
		List<TriggerRow> queued = tables.triggers().rows(session, List.of(QueuedRun.keyOf(runId)));
		Optional<Running> running = session.sql("running-run").with("run", runId).first(Running::read);
		List<HistoryEntry> entries = tables.history().attempts(session, runId);
		List<Attempt> attempts = entries.stream().map(HistoryEntry::attempt).toList();
		HistoryEntry last = entries.isEmpty() ? null : entries.get(entries.size() - 1);
		if (running.isPresent()) {
			Running now = running.get();
			return Optional.of(new Run(runId, JobNames.of(now.job()), Run.State.RUNNING, null, now.node(),
					now.progress(), attempts));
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

	/** A declared job that someone has deleted is stored again. */
	private void insert(Session session, List<QueuedRun> runs) throws SQLException, JobPersistenceException {
		if (TransactionSynchronizationManager.isActualTransactionActive()) {
			Runnable ended = () -> runs.forEach((run) -> uncommitted.remove(run.id()));
			runs.forEach((run) -> uncommitted.add(run.id()));
			session.afterCommit(ended);
			session.unlessCallerCommits(ended);
		}
		List<QueuedRun> jobless = tables.runs().insert(session, runs);
		while (!jobless.isEmpty()) {
			JobKey key = jobless.get(0).job();
			JobDetail declared = node.execution().catalog().detail(key);
			if (declared == null) {
				throw new IllegalArgumentException("The job '" + JobNames.of(key) + "' no longer exists");
			}
			tables.jobs().storeIfAbsent(session, declared);
			jobless = tables.runs().insert(session, jobless);
		}
	}

	private boolean cancelRunning(Session session, String runId) throws SQLException {
		boolean running = session.sql("request-cancel").with("run", runId).update() > 0;
		node.broadcaster().announce(session, running ? News.CANCELS : News.NONE);
		return running;
	}

	private boolean cancelQueued(Session session, String runId) throws SQLException, JobPersistenceException {
		tables.stock().lock(session);
		List<TriggerKey> key = List.of(QueuedRun.keyOf(runId));
		List<JobKey> perishable = tables.removals().lockPerishableJobs(session, tables.triggers().jobsOf(session, key));
		if (tables.triggers().lock(session, key).stream().noneMatch((row) -> row.next() != null)) {
			return false;
		}
		tables.removals().deleteTriggers(session, key);
		tables.removals().removeLapsedJobs(session, perishable);
		return true;
	}

	private record Running(JobKey job, String node, Run.@Nullable Progress progress) {

		static Running read(ResultSet row) throws SQLException {
			String message = row.getString("message");
			return new Running(Keys.job(row), row.getString("instance_name"),
					(message != null) ? new Run.Progress(row.getInt("percent"), message) : null);
		}

	}

}
