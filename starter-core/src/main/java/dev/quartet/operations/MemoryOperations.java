package dev.quartet.operations;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import dev.quartet.Outcome;
import dev.quartet.cluster.NodeSettings;
import dev.quartet.execution.Execution;
import dev.quartet.execution.HistoryEntry;
import dev.quartet.execution.QueuedRun;
import dev.quartet.store.QuartetStore;
import org.jspecify.annotations.Nullable;
import org.quartz.JobDataMap;
import org.quartz.JobDetail;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;
import org.quartz.Trigger;
import org.quartz.TriggerKey;
import org.quartz.impl.matchers.GroupMatcher;
import org.quartz.spi.OperableTrigger;
import org.quartz.utils.Key;

/**
 * Reads the in-memory store, through the interfaces that any store has.
 */
final class MemoryOperations implements Operations {

	private final QuartetStore store;

	private final NodeSettings node;

	private final Execution execution;

	private final Activity activity;

	private final ActionLog actions;

	private final Instant startedAt;

	MemoryOperations(QuartetStore store, NodeSettings node, Execution execution, Activity activity) {
		this.store = store;
		this.node = node;
		this.execution = execution;
		this.activity = activity;
		this.actions = new MemoryActionLog(store.runs());
		this.startedAt = Instant.ofEpochMilli(store.runs().now());
	}

	@Override
	public void onRecorded(Consumer<List<HistoryEntry>> listener) {
		store.runs().onRecorded(listener);
	}

	@Override
	public Standing standing() {
		return new Standing(node.id(), false, true, false);
	}

	@Override
	public List<NodeFacts> nodes() {
		return List.of(new NodeFacts(node.id(), false, false, startedAt, now(), node.threads(),
				node.onlyJobs().stream().sorted().toList()));
	}

	@Override
	public Set<String> nodesDeclaring(JobKey job) {
		return (execution.catalog().detail(job) != null) ? Set.of(node.id()) : Set.of();
	}

	@Override
	public Backlog backlog() throws JobPersistenceException {
		Instant now = now();
		List<TriggerFacts> all = allTriggers();
		List<Duration> waits = all.stream()
			.filter((trigger) -> trigger.state() == Trigger.TriggerState.NORMAL
					|| trigger.state() == Trigger.TriggerState.BLOCKED)
			.map(TriggerFacts::next)
			.filter(Objects::nonNull)
			.filter((next) -> !next.isAfter(now))
			.map((next) -> Duration.between(next, now))
			.sorted(Comparator.reverseOrder())
			.limit(Backlog.LIMIT)
			.toList();
		return new Backlog(waits.size(),
				(int) waits.stream().filter((wait) -> wait.compareTo(Backlog.LATE) > 0).count(),
				waits.isEmpty() ? Duration.ZERO : waits.get(0),
				(int) all.stream().filter(MemoryOperations::isInError).limit(Backlog.LIMIT).count(),
				execution.runs().all().size());
	}

	@Override
	public List<Minute> activity(Instant since) {
		return activity.minutes(since.toEpochMilli());
	}

	@Override
	public Map<JobKey, Instant> lastSuccesses() {
		return activity.lastSuccesses();
	}

	@Override
	public List<JobKey> jobKeys(String text, @Nullable JobKey after, int limit) throws JobPersistenceException {
		return page(store.getJobKeys(GroupMatcher.anyJobGroup()).stream(), after, limit);
	}

	@Override
	public List<JobFacts> jobs(List<JobKey> keys) throws JobPersistenceException {
		Map<JobKey, RunFacts> latest = history()
			.collect(Collectors.toMap(RunFacts::job, (run) -> run, BinaryOperator.minBy(RunFacts.NEWEST_FIRST)));
		List<JobFacts> jobs = new ArrayList<>();
		for (JobKey key : keys) {
			JobDetail job = store.retrieveJob(key);
			if (job != null) {
				jobs.add(describe(job, latest.get(key)));
			}
		}
		return jobs;
	}

	@Override
	public List<TriggerKey> scheduleKeys(@Nullable TriggerKey after, int limit) throws JobPersistenceException {
		return page(
				store.getTriggerKeys(GroupMatcher.anyTriggerGroup()).stream().filter((key) -> !QueuedRun.isRun(key)),
				after, limit);
	}

	@Override
	public List<TriggerKey> errorKeys(@Nullable TriggerKey after, int limit) throws JobPersistenceException {
		return page(allTriggers().stream().filter(MemoryOperations::isInError).map(TriggerFacts::key), after, limit);
	}

	@Override
	public List<TriggerFacts> triggers(List<TriggerKey> keys) throws JobPersistenceException {
		List<TriggerFacts> triggers = new ArrayList<>();
		for (TriggerKey key : keys) {
			OperableTrigger trigger = store.retrieveTrigger(key);
			if (trigger != null) {
				triggers.add(new TriggerFacts(key, trigger.getJobKey(), store.getTriggerState(key), trigger, null));
			}
		}
		return triggers;
	}

	@Override
	public List<RunFacts> running() {
		return execution.runs()
			.all()
			.stream()
			.map((run) -> RunFacts.running(run.firing().id(), run.firing().job(), node.id(), run.scheduledAt(),
					run.bundle().getFireTime().toInstant(), run.lastProgress()))
			.toList();
	}

	@Override
	public List<RunFacts> queued(@Nullable JobKey job, String afterId, int limit) throws JobPersistenceException {
		return allTriggers().stream()
			.filter((run) -> QueuedRun.isRun(run.key()) && run.next() != null && (job == null || job.equals(run.job())))
			.map((run) -> RunFacts.queued(run.key().getName(), run.job(), Objects.requireNonNull(run.next())))
			.filter((run) -> run.id().compareTo(afterId) > 0)
			.sorted(Comparator.comparing(RunFacts::id))
			.limit(limit)
			.toList();
	}

	@Override
	public List<RunFacts> ended(Set<Outcome> outcomes, @Nullable JobKey job, Position before, int limit) {
		return history()
			.filter((run) -> outcomes.contains(run.outcome()) && (job == null || job.equals(run.job()))
					&& run.position().compareTo(before) < 0)
			.sorted(RunFacts.NEWEST_FIRST)
			.limit(limit)
			.toList();
	}

	@Override
	public JobDataMap dataOf(String runId) throws JobPersistenceException {
		Trigger queued = store.retrieveTrigger(QueuedRun.keyOf(runId));
		if (queued != null) {
			return queued.getJobDataMap();
		}
		return Stream
			.concat(store.runs().waiting().stream().filter((run) -> run.id().equals(runId)).map(QueuedRun::data),
					store.runs().finished(List.of(runId)).stream().map(HistoryEntry::data).filter(Objects::nonNull))
			.findFirst()
			.orElseGet(JobDataMap::new);
	}

	@Override
	public ActionLog actions() {
		return actions;
	}

	private JobFacts describe(JobDetail job, @Nullable RunFacts last) throws JobPersistenceException {
		List<TriggerFacts> triggers = withWaiting(
				triggers(store.getTriggersForJob(job.getKey()).stream().map(Trigger::getKey).sorted().toList()),
				job.getKey()::equals);
		List<JobFacts.Queued.Entry> queue = triggers.stream()
			.filter((run) -> QueuedRun.isRun(run.key()) && run.next() != null)
			.map((run) -> new JobFacts.Queued.Entry(run.state(), Objects.requireNonNull(run.next())))
			.toList();
		return new JobFacts(job.getKey(), job.getDescription(), job.getJobClass().getName(),
				job.isConcurrentExecutionDisallowed(), store.runs().isPaused(job.getKey()), null,
				triggers.stream()
					.filter((trigger) -> !QueuedRun.isRun(trigger.key()))
					.limit(JobFacts.MAX_SCHEDULES)
					.toList(),
				JobFacts.Queued.of(queue), last);
	}

	/** An entry stays marked as the last when its run is retried by hand. */
	private Stream<RunFacts> history() {
		List<HistoryEntry> entries = store.runs().remembered();
		Map<String, Integer> attempts = entries.stream()
			.collect(Collectors.toMap(HistoryEntry::runId, (entry) -> entry.attempt().number(), Math::max));
		return entries.stream()
			.map((entry) -> RunFacts.ended(entry.runId(), entry.job(), entry.attempt(),
					entry.last() && Objects.equals(attempts.get(entry.runId()), entry.attempt().number())));
	}

	private List<TriggerFacts> allTriggers() throws JobPersistenceException {
		return withWaiting(triggers(List.copyOf(store.getTriggerKeys(GroupMatcher.anyTriggerGroup()))), (job) -> true);
	}

	/** Adds the runs at the back of long queues, as the triggers that they will get. */
	private List<TriggerFacts> withWaiting(List<TriggerFacts> stored, Predicate<JobKey> jobs) {
		Stream<TriggerFacts> waiting = store.runs()
			.waiting()
			.stream()
			.filter((run) -> jobs.test(run.job()))
			.map((run) -> new TriggerFacts(QueuedRun.keyOf(run.id()), run.job(),
					store.runs().isPaused(run.job()) ? Trigger.TriggerState.PAUSED : Trigger.TriggerState.NORMAL,
					run.toTrigger(), null));
		return Stream.concat(stored.stream(), waiting).toList();
	}

	private Instant now() {
		return Instant.ofEpochMilli(store.runs().now());
	}

	private static boolean isInError(TriggerFacts trigger) {
		return trigger.state() == Trigger.TriggerState.ERROR;
	}

	private static <K extends Key<K>> List<K> page(Stream<K> keys, @Nullable K after, int limit) {
		return keys.filter((key) -> after == null || key.compareTo(after) > 0).sorted().limit(limit).toList();
	}

}
