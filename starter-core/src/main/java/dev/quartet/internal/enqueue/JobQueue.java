package dev.quartet.internal.enqueue;

import java.lang.ref.WeakReference;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.WeakHashMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

import dev.quartet.Jobs;
import dev.quartet.Run;
import dev.quartet.RunHandle;
import dev.quartet.RunResult;
import dev.quartet.internal.definition.JobCatalog;
import dev.quartet.internal.definition.JobDefinition;
import dev.quartet.internal.definition.JobNames;
import dev.quartet.internal.execution.CarriedContext;
import dev.quartet.internal.execution.RunHooks;
import dev.quartet.internal.payload.Json;
import dev.quartet.internal.run.QueuedRun;
import dev.quartet.internal.run.RunData;
import dev.quartet.internal.run.RunIds;
import dev.quartet.internal.support.Text;
import org.jspecify.annotations.Nullable;
import org.quartz.JobDataMap;
import org.quartz.JobDetail;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;
import org.quartz.Trigger;

import org.springframework.scheduling.SchedulingException;
import org.springframework.util.Assert;

/**
 * The {@link Jobs} bean: it checks what callers hand in and turns it into queued runs.
 */
public final class JobQueue implements Jobs {

	private static final int MAX_KEY_LENGTH = 200;

	private static final Instant LATEST = Instant.parse("9999-12-31T00:00:00Z");

	private final RunCommands store;

	private final RunLookup lookup;

	private final JobCatalog catalog;

	private final Json json;

	private final RunHooks hooks;

	private final ResultWaiters waiters;

	private final Consumer<QueuedRun> runOnly;

	private volatile Consumer<QueuedRun> beforeScheduling = (run) -> {
	};

	/**
	 * The rollbacks of keyed runs by id, while a transaction or handle refers to them.
	 */
	private final Map<String, WeakReference<Rollback>> rollbacks = Collections.synchronizedMap(new WeakHashMap<>());

	/**
	 * Creates the bean.
	 * @param runOnly makes this node start a run, and claim nothing else
	 */
	public JobQueue(RunCommands store, RunLookup lookup, JobCatalog catalog, Json json, RunHooks hooks,
			ResultWaiters waiters, Consumer<QueuedRun> runOnly) {
		this.store = store;
		this.lookup = lookup;
		this.catalog = catalog;
		this.json = json;
		this.hooks = hooks;
		this.waiters = waiters;
		this.runOnly = runOnly;

	}

	/** Shows the listener each run whose time the caller has chosen. */
	public void beforeScheduling(Consumer<QueuedRun> listener) {
		beforeScheduling = listener;
	}

	@Override
	public RunHandle enqueue(Object payload) {
		return add(List.of(runOf(payload, lookup.now()))).get(0);
	}

	@Override
	public RunHandle enqueue(Object payload, String uniqueKey) {
		return addUnique(runOf(payload, lookup.now()), uniqueKey);
	}

	@Override
	public List<RunHandle> enqueueAll(Collection<?> payloads) {
		long now = lookup.now();
		return payloads.isEmpty() ? List.of() : add(payloads.stream().map((payload) -> runOf(payload, now)).toList());
	}

	@Override
	public RunHandle schedule(Object payload, Instant time) {
		return add(List.of(runAt(payload, time))).get(0);
	}

	@Override
	public RunHandle schedule(Object payload, Instant time, String uniqueKey) {
		return addUnique(runAt(payload, time), uniqueKey);
	}

	@Override
	public RunHandle trigger(String job) {
		return add(List.of(manualRun(job))).get(0);
	}

	/** Runs a job in this process, and nothing else. */
	public RunHandle runHere(String job) {
		return runHere(manualRun(job));
	}

	public RunHandle runHere(QueuedRun run) {
		if (!call(() -> store.mayRunHere(run.job()))) {
			throw new IllegalArgumentException(
					"The job '" + JobNames.of(run.job()) + "' is disabled, or belongs to another application");
		}
		lookup.expect(run.id());
		runOnly.accept(run);
		return handle(run.id());
	}

	/** Returns the handle of a run that is known to exist. */
	public RunHandle handle(String runId) {
		return new Handle(runId, 1, new Rollback(List.of()));
	}

	@Override
	public Optional<Run> find(String runId) {
		String id = RunIds.normalize(runId);
		return (id != null) ? call(() -> lookup.find(id)) : Optional.empty();
	}

	@Override
	public boolean cancel(String runId) {
		String id = RunIds.normalize(runId);
		return id != null && call(() -> store.cancel(id));
	}

	@Override
	public RunHandle retry(String runId) {
		String id = RunIds.normalize(runId);
		if (id != null) {
			Rollback rollback = new Rollback(List.of(id));
			OptionalInt attempt = call(() -> store.retry(id, rollback));
			if (attempt.isPresent()) {
				return new Handle(id, attempt.getAsInt(), rollback);
			}
		}
		String reason = find(runId).map((run) -> "it is " + run.outcome().map(Enum::name).orElse(run.state().name()))
			.orElse("it is unknown");
		throw new IllegalStateException("Run " + Text.oneLine(runId) + " can't be retried: " + reason);
	}

	/**
	 * Returns a run that is due now and has the calling thread's context. It is not
	 * stored.
	 */
	public QueuedRun newRun(JobKey key, @Nullable String payload) {
		JobDefinition job = catalog.definition(key);
		JobDataMap data = newData();
		if (payload != null) {
			data.put(RunData.PAYLOAD, payload);
		}
		return new QueuedRun(RunIds.next(), key, lookup.now(),
				(job != null) ? job.priority() : Trigger.DEFAULT_PRIORITY, data);
	}

	private QueuedRun runAt(Object payload, Instant time) {
		QueuedRun run = runOf(payload, millis(time));
		beforeScheduling.accept(run);
		return run;
	}

	private QueuedRun runOf(Object payload, long dueAt) {
		Assert.notNull(payload, "A payload must not be null");
		JobDefinition job = catalog.forPayload(payload.getClass());
		JobDataMap data = newData();
		data.put(RunData.PAYLOAD, json.writePayload(payload, Objects.requireNonNull(job.payloadType())));
		return new QueuedRun(RunIds.next(), job.key(), dueAt, job.priority(), data);
	}

	private QueuedRun manualRun(String name) {
		JobKey key = call(() -> resolve(name.strip()));
		JobDefinition job = catalog.definition(key);
		if (job != null && job.payloadType() != null) {
			throw new IllegalArgumentException("The job '" + job.name() + "' takes a " + job.payloadType().getTypeName()
					+ "; enqueue one instead");
		}
		return newRun(key, null);
	}

	private JobDataMap newData() {
		JobDataMap data = new JobDataMap();
		CarriedContext.capture(hooks.propagators(), data);
		return data;
	}

	private JobKey resolve(String name) throws JobPersistenceException {
		if (Text.whyNotStorable("name", name, 2 * MAX_KEY_LENGTH + 1) == null) {
			for (JobKey key : JobNames.candidates(name)) {
				if (catalog.detail(key) != null || store.exists(key)) {
					return key;
				}
			}
		}
		List<JobKey> declared = catalog.details().stream().map(JobDetail::getKey).sorted().toList();
		List<JobKey> alike = declared.stream().filter((key) -> JobNames.of(key).equalsIgnoreCase(name)).toList();
		if (alike.size() == 1) {
			return alike.get(0);
		}
		throw new IllegalArgumentException("No job is named '" + Text.oneLine(Text.storable(name, MAX_KEY_LENGTH))
				+ "'. This application declares: " + declared.stream().map(JobNames::of).toList());
	}

	private List<RunHandle> add(List<QueuedRun> runs) {
		Rollback rollback = new Rollback(runs.stream().map(QueuedRun::id).toList());
		return call(() -> {
			store.enqueue(runs, rollback);
			return runs.stream().<RunHandle>map((run) -> new Handle(run.id(), 1, rollback)).toList();
		});
	}

	private RunHandle addUnique(QueuedRun run, String key) {
		Assert.hasText(key, "A unique key must not be blank");
		Text.requireStorable("The unique key", key, MAX_KEY_LENGTH);
		run.data().put(RunData.UNIQUE_KEY, key);
		Rollback rollback = new Rollback(List.of(run.id()));
		rollbacks.put(run.id(), new WeakReference<>(rollback));
		String holder = call(() -> store.enqueueUnique(run, key, rollback));
		// The key's run may itself be waiting for a commit.
		Rollback shared = Optional.ofNullable(rollbacks.get(holder)).map(WeakReference::get).orElse(rollback);
		return new Handle(holder, 1, shared);
	}

	/** Rounds up, so that the run is never early. Quartz reads 0 and less as "never". */
	private static long millis(Instant time) {
		Assert.isTrue(time.isBefore(LATEST), () -> time + " is too far in the future");
		return time.isAfter(Instant.EPOCH) ? time.plusNanos(999_999).toEpochMilli() : 1;
	}

	static <T> T call(StoreCall<T> call) {
		try {
			return call.run();
		}
		catch (JobPersistenceException ex) {
			throw new SchedulingException(String.valueOf(ex.getMessage()), ex);
		}
	}

	interface StoreCall<T> {

		T run() throws JobPersistenceException;

	}

	/** Tells waiters when the transaction that enqueued their runs does not commit. */
	private final class Rollback implements Runnable {

		private final List<String> runIds;

		private volatile boolean happened;

		Rollback(List<String> runIds) {
			this.runIds = runIds;
		}

		@Override
		public void run() {
			happened = true;
			SchedulingException failure = failure();
			runIds.forEach((id) -> waiters.fail(id, failure));
		}

		SchedulingException failure() {
			return new SchedulingException("The transaction that enqueued the run did not commit");
		}

	}

	private final class Handle implements RunHandle {

		private final String id;

		private final int firstAttempt;

		private final Rollback rollback;

		Handle(String id, int firstAttempt, Rollback rollback) {
			this.id = id;
			this.firstAttempt = firstAttempt;
			this.rollback = rollback;
		}

		@Override
		public String id() {
			return id;
		}

		@Override
		public CompletableFuture<RunResult> completion() {
			CompletableFuture<RunResult> future = waiters.await(id, firstAttempt);
			if (rollback.happened) {
				future.completeExceptionally(rollback.failure());
			}
			return future;
		}

		@Override
		public String toString() {
			return id;
		}

	}

}
