package dev.quartet.store;

import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Date;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;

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
import org.jspecify.annotations.Nullable;
import org.quartz.JobDataMap;
import org.quartz.JobDetail;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;
import org.quartz.SimpleScheduleBuilder;
import org.quartz.Trigger;
import org.quartz.TriggerBuilder;
import org.quartz.TriggerKey;
import org.quartz.spi.OperableTrigger;

import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.Assert;

/**
 * The runs and history of the in-memory store, under that store's lock.
 */
final class MemoryRuns implements RunStore, RunHost {

	/** The history forgets the oldest runs beyond this many. */
	private static final int MAX_RUNS = 10_000;

	private final MemoryJobStore store;

	private final Object lock;

	private final Execution execution;

	private final InstantSource clock;

	private final Map<String, List<HistoryEntry>> history = new LinkedHashMap<>();

	private final Map<List<Object>, String> uniqueKeys = new HashMap<>();

	private final Set<String> cancelled = new HashSet<>();

	private final List<Runnable> listeners = new CopyOnWriteArrayList<>();

	private volatile @Nullable TriggerKey only;

	MemoryRuns(MemoryJobStore store, Object lock, Execution execution, InstantSource clock) {
		this.clock = clock;
		this.store = store;
		this.lock = lock;
		this.execution = execution;
	}

	@Override
	public long now() {
		return clock.millis();
	}

	@Override
	public void enqueue(List<QueuedRun> runs, Runnable unlessCommitted) throws JobPersistenceException {
		afterCommit(() -> runs.forEach(this::queue), unlessCommitted);
	}

	@Override
	public String enqueueUnique(QueuedRun run, String key, Runnable unlessCommitted) throws JobPersistenceException {
		synchronized (lock) {
			String holder = uniqueKeys.putIfAbsent(List.of(run.job(), key), run.id());
			if (holder != null) {
				return holder;
			}
		}
		enqueue(List.of(run), () -> {
			synchronized (lock) {
				uniqueKeys.remove(List.of(run.job(), key));
			}
			unlessCommitted.run();
		});
		return run.id();
	}

	@Override
	public void runHere(QueuedRun run) {
		JobDefinition definition = execution.catalog().definition(run.job());
		Assert.isTrue(definition == null || definition.enabled(),
				() -> "The job '" + JobNames.of(run.job()) + "' is disabled");
		only = QueuedRun.keyOf(run.id());
		queue(run);
	}

	@Override
	public Optional<Run> find(String runId) {
		synchronized (lock) {
			List<HistoryEntry> entries = history.getOrDefault(runId, List.of());
			List<Attempt> attempts = entries.stream().map(HistoryEntry::attempt).toList();
			ActiveRun running = running(runId);
			if (running != null) {
				return Optional.of(new Run(runId, running.job(), Run.State.RUNNING, null, running.firing().node(),
						running.lastProgress(), attempts));
			}
			Trigger queued = store.retrieveTrigger(QueuedRun.keyOf(runId));
			if (queued != null) {
				return Optional.of(new Run(runId, JobNames.of(queued.getJobKey()), Run.State.QUEUED,
						queued.getNextFireTime().toInstant(), null, null, attempts));
			}
			return entries.stream()
				.findFirst()
				.map((entry) -> new Run(runId, JobNames.of(entry.job()), Run.State.FINISHED, null, null, null,
						attempts));
		}
	}

	@Override
	public boolean cancel(String runId) {
		ActiveRun running;
		synchronized (lock) {
			running = running(runId);
			if (running == null) {
				return store.removeTrigger(QueuedRun.keyOf(runId));
			}
			cancelled.add(runId);
		}
		running.stop(Stop.CANCELLED);
		return true;
	}

	@Override
	public OptionalInt retry(String runId, Runnable unlessCommitted) {
		synchronized (lock) {
			HistoryEntry last = lastOf(runId);
			if (last == null || last.data() == null) {
				return OptionalInt.empty();
			}
			JobDefinition definition = execution.catalog().definition(last.job());
			queue(last.reopen(now(), (definition != null) ? definition.priority() : Trigger.DEFAULT_PRIORITY));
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
	public void onFinishes(Runnable listener) {
		listeners.add(listener);
	}

	@Override
	public Duration pollInterval() {
		return Duration.ofMinutes(1);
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
			if (job != null && ending.next() != null) {
				// A job that is not durable may just have gone with its last trigger.
				queue(ending.next(), job);
			}
			restartDelay(run.firing().job(), ending.effects().nextFireTime());
			ending.entry().ifPresent((entry) -> record(entry, run.firing().run().uniqueKey()));
			execution.runs().remove(run);
		}
	}

	boolean isTheOnly(TriggerKey trigger) {
		return trigger.equals(only);
	}

	void recordCancelled(Trigger trigger) {
		QueuedRun run = new QueuedRun(trigger.getKey().getName(), trigger.getJobKey(),
				trigger.getNextFireTime().getTime(), trigger.getPriority(), trigger.getJobDataMap());
		record(HistoryEntry.cancelled(run, now()), run.data().getString(RunData.UNIQUE_KEY));
	}

	private void queue(QueuedRun run) {
		queue(run, execution.catalog().detail(run.job()));
	}

	private void queue(QueuedRun run, @Nullable JobDetail job) {
		OperableTrigger trigger = (OperableTrigger) TriggerBuilder.newTrigger()
			.withIdentity(QueuedRun.keyOf(run.id()))
			.forJob(run.job())
			.startAt(new Date(run.dueAt()))
			.withPriority(run.priority())
			.usingJobData(run.data())
			.withSchedule(SimpleScheduleBuilder.simpleSchedule().withMisfireHandlingInstructionIgnoreMisfires())
			.build();
		trigger.computeFirstFireTime(null);
		put(trigger, job);
	}

	private void restartDelay(JobKey job, @Nullable Long next) {
		TriggerKey key = new TriggerKey(job.getName(), JobDefinition.SCHEDULES);
		OperableTrigger trigger = (next != null) ? store.retrieveTrigger(key) : null;
		if (next != null && trigger != null) {
			trigger.setStartTime(new Date(next));
			trigger.setNextFireTime(new Date(next));
			put(trigger, null);
		}
	}

	private void put(OperableTrigger trigger, @Nullable JobDetail ifMissing) {
		try {
			synchronized (lock) {
				if (ifMissing != null && !store.checkExists(ifMissing.getKey())) {
					store.storeJob(ifMissing, false);
				}
				boolean paused = store.getTriggerState(trigger.getKey()) == Trigger.TriggerState.PAUSED;
				store.storeTrigger(trigger, true);
				if (paused) {
					store.pauseTrigger(trigger.getKey());
				}
			}
			store.look();
		}
		catch (JobPersistenceException ex) {
			throw new IllegalArgumentException(ex.getMessage(), ex);
		}
	}

	private void record(HistoryEntry entry, @Nullable String uniqueKey) {
		List<HistoryEntry> entries = new ArrayList<>(
				Objects.requireNonNullElse(history.remove(entry.runId()), List.of()));
		entries.add(entry);
		history.put(entry.runId(), entries);
		if (history.size() > MAX_RUNS) {
			history.remove(history.keySet().iterator().next());
		}
		if (entry.last() && uniqueKey != null) {
			uniqueKeys.remove(List.of(entry.job(), uniqueKey), entry.runId());
		}
		listeners.forEach(Runnable::run);
	}

	/** Returns the entry that ended the run, if it has finished. */
	private @Nullable HistoryEntry lastOf(String runId) {
		List<HistoryEntry> entries = history.getOrDefault(runId, List.of());
		boolean over = !entries.isEmpty() && store.retrieveTrigger(QueuedRun.keyOf(runId)) == null;
		return (over && entries.get(entries.size() - 1).last()) ? entries.get(entries.size() - 1) : null;
	}

	private @Nullable ActiveRun running(String runId) {
		return execution.runs().all().stream().filter((run) -> run.runId().equals(runId)).findFirst().orElse(null);
	}

	private static void afterCommit(Runnable action, Runnable otherwise) {
		if (!TransactionSynchronizationManager.isSynchronizationActive()
				|| !TransactionSynchronizationManager.isActualTransactionActive()) {
			action.run();
			return;
		}
		TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
			@Override
			public void afterCompletion(int status) {
				((status == STATUS_COMMITTED) ? action : otherwise).run();
			}
		});
	}

}
