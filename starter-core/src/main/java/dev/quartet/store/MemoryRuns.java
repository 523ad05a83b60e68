package dev.quartet.store;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

import dev.quartet.Attempt;
import dev.quartet.Run;
import dev.quartet.execution.ActiveRun;
import dev.quartet.execution.Ending;
import dev.quartet.execution.Execution;
import dev.quartet.execution.HistoryEntry;
import dev.quartet.execution.JobDefinition;
import dev.quartet.execution.JobNames;
import dev.quartet.execution.QueuedRun;
import dev.quartet.execution.RunData;
import dev.quartet.execution.RunHost;
import dev.quartet.execution.RunStore;
import dev.quartet.execution.Stop;
import dev.quartet.history.Retention;
import org.jspecify.annotations.Nullable;
import org.quartz.JobDataMap;
import org.quartz.JobDetail;
import org.quartz.JobKey;
import org.quartz.Trigger;
import org.quartz.TriggerKey;

import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.Assert;

/**
 * The runs of the in-memory store, under that store's lock. Inside a transaction, a
 * change is checked at once and made after the commit.
 */
final class MemoryRuns implements RunStore, RunHost {

	private final MemoryJobStore store;

	private final Object lock;

	private final Execution execution;

	private final InstantSource clock;

	private final MemoryHistory history = new MemoryHistory();

	private final Map<List<Object>, String> uniqueKeys = new HashMap<>();

	private final Set<String> uncommitted = new HashSet<>();

	private final Set<String> cancelled = new HashSet<>();

	private final List<Consumer<List<HistoryEntry>>> listeners = new CopyOnWriteArrayList<>();

	private volatile @Nullable TriggerKey only;

	MemoryRuns(MemoryJobStore store, Object lock, Execution execution, InstantSource clock) {
		this.store = store;
		this.lock = lock;
		this.execution = execution;
		this.clock = clock;
	}

	@Override
	public long now() {
		return clock.millis();
	}

	@Override
	public void enqueue(List<QueuedRun> runs, Runnable unlessCommitted) {
		synchronized (lock) {
			runs.forEach((run) -> uncommitted.add(run.id()));
			afterCommit(() -> runs.forEach(this::admit), () -> {
				for (QueuedRun run : runs) {
					uncommitted.remove(run.id());
					cancelled.remove(run.id());
					releaseKey(run.job(), run.data().getString(RunData.UNIQUE_KEY), run.id());
				}
			}, unlessCommitted);
		}
	}

	@Override
	public String enqueueUnique(QueuedRun run, String key, Runnable unlessCommitted) {
		synchronized (lock) {
			String holder = uniqueKeys.putIfAbsent(List.of(run.job(), key), run.id());
			if (holder != null) {
				return holder;
			}
			enqueue(List.of(run), unlessCommitted);
			return run.id();
		}
	}

	@Override
	public void runHere(QueuedRun run) {
		JobDefinition definition = execution.catalog().definition(run.job());
		Assert.isTrue(definition == null || definition.enabled(),
				() -> "The job '" + JobNames.of(run.job()) + "' is disabled");
		only = QueuedRun.keyOf(run.id());
		store.queue(run, null);
	}

	@Override
	public Optional<Run> find(String runId) {
		synchronized (lock) {
			history.prune(clock.instant());
			List<HistoryEntry> entries = history.of(runId);
			List<Attempt> attempts = entries.stream().map(HistoryEntry::attempt).toList();
			ActiveRun running = running(runId);
			if (running != null) {
				return Optional.of(new Run(runId, running.job(), Run.State.RUNNING, null, running.firing().node(),
						running.lastProgress(), attempts));
			}
			QueuedRun queued = store.queued(runId);
			if (queued != null) {
				return Optional.of(new Run(runId, JobNames.of(queued.job()), Run.State.QUEUED,
						Instant.ofEpochMilli(queued.dueAt()), null, null, attempts));
			}
			return entries.stream()
				.findFirst()
				.map((entry) -> new Run(runId, JobNames.of(entry.job()), Run.State.FINISHED, null, null, null,
						attempts));
		}
	}

	@Override
	public boolean cancel(String runId) {
		synchronized (lock) {
			if (uncommitted.contains(runId)) {
				// Noted at once, or the run could start between the commit and the
				// cancel.
				cancelled.add(runId);
				afterCommit(() -> {
				}, () -> cancelled.remove(runId), () -> {
				});
				return true;
			}
			if (store.queued(runId) == null && running(runId) == null) {
				return false;
			}
			afterCommit(() -> stop(runId), () -> {
			}, () -> {
			});
			return true;
		}
	}

	@Override
	public OptionalInt retry(String runId, Runnable unlessCommitted) {
		synchronized (lock) {
			HistoryEntry last = lastOf(runId);
			if (last == null || last.data() == null) {
				return OptionalInt.empty();
			}
			Assert.isTrue(execution.catalog().detail(last.job()) != null || store.retrieveJob(last.job()) != null,
					() -> "The job '" + JobNames.of(last.job()) + "' no longer exists");
			JobDefinition definition = execution.catalog().definition(last.job());
			QueuedRun run = last.reopen(now(), (definition != null) ? definition.priority() : Trigger.DEFAULT_PRIORITY);
			if (run.data().get(RunData.UNIQUE_KEY) instanceof String key) {
				uniqueKeys.putIfAbsent(List.of(run.job(), key), runId);
			}
			enqueue(List.of(run), unlessCommitted);
			return OptionalInt.of(last.attempt().number() + 1);
		}
	}

	@Override
	public List<HistoryEntry> finished(Collection<String> runIds) {
		synchronized (lock) {
			return runIds.stream().map(this::lastOf).filter(Objects::nonNull).toList();
		}
	}

	@Override
	public List<String> forgotten(Collection<String> runIds) {
		synchronized (lock) {
			return runIds.stream()
				.filter((id) -> !isPending(id) && history.of(id).isEmpty() && running(id) == null)
				.toList();
		}
	}

	@Override
	public List<QueuedRun> waiting() {
		synchronized (lock) {
			return store.runsWithoutTriggers();
		}
	}

	@Override
	public List<HistoryEntry> remembered() {
		synchronized (lock) {
			history.prune(clock.instant());
			return history.all();
		}
	}

	@Override
	public boolean isPaused(JobKey job) {
		synchronized (lock) {
			return store.isPaused(job);
		}
	}

	@Override
	public void onFinishes(Runnable listener) {
		listeners.add((entries) -> listener.run());
	}

	@Override
	public void onRecorded(Consumer<List<HistoryEntry>> listener) {
		listeners.add(listener);
	}

	@Override
	public Duration pollInterval() {
		return Duration.ofSeconds(5);
	}

	@Override
	public void checkStorable(JobDataMap data) {
		// Memory holds any object.
	}

	@Override
	public void ended(ActiveRun run, Ending offered) {
		synchronized (lock) {
			JobDetail job = store.retrieveJob(run.firing().job());
			Ending ending = (cancelled.remove(run.runId()) || job == null) ? offered.cancelled(now()) : offered;
			store.release(run, ending);
			if (ending.next() != null) {
				// A job that is not durable may just have gone with its last trigger.
				store.queue(ending.next(), job);
			}
			ending.entry().ifPresent((entry) -> record(entry, run.firing().run().uniqueKey()));
			execution.runs().remove(run);
		}
	}

	void keepHistoryFor(Retention retention) {
		history.keepFor(retention);
	}

	boolean isTheOnly(TriggerKey trigger) {
		return trigger.equals(only);
	}

	void recordCancelled(QueuedRun run) {
		record(HistoryEntry.cancelled(run, now()), run.data().getString(RunData.UNIQUE_KEY));
	}

	void record(HistoryEntry entry, @Nullable String uniqueKey) {
		history.prune(clock.instant());
		history.add(entry);
		if (entry.last()) {
			releaseKey(entry.job(), uniqueKey, entry.runId());
		}
		listeners.forEach((listener) -> listener.accept(List.of(entry)));
	}

	/** The run's job may have been deleted, or the run cancelled, before the commit. */
	private void admit(QueuedRun run) {
		uncommitted.remove(run.id());
		JobDetail declared = execution.catalog().detail(run.job());
		if (cancelled.remove(run.id()) || (declared == null && store.retrieveJob(run.job()) == null)) {
			recordCancelled(run);
		}
		else {
			store.queue(run, declared);
		}
	}

	private void stop(String runId) {
		ActiveRun running = running(runId);
		if (running != null) {
			cancelled.add(runId);
			running.stop(Stop.CANCELLED);
		}
		else {
			store.removeTrigger(QueuedRun.keyOf(runId));
		}
	}

	private void releaseKey(JobKey job, @Nullable String key, String runId) {
		if (key != null) {
			uniqueKeys.remove(List.of(job, key), runId);
		}
	}

	/** Returns the entry that ended the run, if it has finished. */
	private @Nullable HistoryEntry lastOf(String runId) {
		List<HistoryEntry> entries = history.of(runId);
		HistoryEntry last = entries.isEmpty() ? null : entries.get(entries.size() - 1);
		return (last != null && last.last() && !isPending(runId)) ? last : null;
	}

	/** A run keeps its trigger while it is running. */
	private boolean isPending(String runId) {
		return uncommitted.contains(runId) || store.holds(runId);
	}

	private @Nullable ActiveRun running(String runId) {
		return execution.runs().all().stream().filter((run) -> run.runId().equals(runId)).findFirst().orElse(null);
	}

	/** The caller's own action runs outside the lock. */
	private void afterCommit(Runnable change, Runnable undo, Runnable unlessCommitted) {
		if (!TransactionSynchronizationManager.isSynchronizationActive()
				|| !TransactionSynchronizationManager.isActualTransactionActive()) {
			change.run();
			return;
		}
		TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {

			@Override
			public void afterCompletion(int status) {
				if (status != STATUS_COMMITTED) {
					unlessCommitted.run();
				}
				synchronized (lock) {
					((status == STATUS_COMMITTED) ? change : undo).run();
				}
			}

		});
	}

}
