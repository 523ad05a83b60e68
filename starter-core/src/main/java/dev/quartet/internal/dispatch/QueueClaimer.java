package dev.quartet.internal.dispatch;

import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

import dev.quartet.internal.cluster.DatabaseClock;
import dev.quartet.internal.cluster.Lease;
import dev.quartet.internal.cluster.Membership;
import dev.quartet.internal.cluster.Notification;
import dev.quartet.internal.definition.JobCatalog;
import dev.quartet.internal.execution.JobDurations;
import dev.quartet.internal.execution.Load;
import dev.quartet.internal.execution.Placement;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.limit.LimitsInForce;
import dev.quartet.internal.run.Lane;
import dev.quartet.internal.run.QueuedRun;
import dev.quartet.internal.store.Chunks;
import dev.quartet.internal.store.JobRow;
import dev.quartet.internal.store.LaneRepository;
import dev.quartet.internal.store.RunState;
import org.jspecify.annotations.Nullable;
import org.quartz.JobDetail;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;

/**
 * Claims queued runs: the highest priority first, with the threads divided fairly among
 * its jobs, and each job's oldest runs first.
 */
public final class QueueClaimer implements ClaimSource {

	private static final long BUSY_WAIT_MILLIS = 250;

	/** Bounds a claim whose lanes have few runs, or whose runs end unstarted. */
	private static final int MAX_ROUNDS = 8;

	/** A claim of fewer runs gains nothing from being treated as a backlog's. */
	private static final int MIN_BACKLOG = 100;

	/** However slow claims are, a prefetch must start before it is handed back. */
	private static final long MAX_SPAN_NANOS = Duration.ofMillis(200).toNanos();

	private final ClaimFence fence;

	private final DatabaseClock clock;

	private final Lanes lanes;

	private final LimitedBatch batch;

	private final JobFilter filter;

	private final JobCatalog catalog;

	private final JobDurations durations;

	private final ThreadReserve reserve;

	private final boolean servesQueue;

	private final FairShares shares;

	private final DueTime onlyDue;

	private volatile @Nullable QueuedRun only;

	public QueueClaimer(ClaimFence fence, Membership membership, Lanes lanes, LimitedBatch batch, JobFilter filter,
			JobCatalog catalog, JobDurations durations, ThreadReserve reserve, FairShares shares) {
		this.fence = fence;
		this.clock = membership.clock();
		this.lanes = lanes;
		this.batch = batch;
		this.filter = filter;
		this.catalog = catalog;
		this.durations = durations;
		this.reserve = reserve;
		this.shares = shares;
		this.servesQueue = membership.node().threads() > 0;
		this.onlyDue = new DueTime(clock);
	}

	/** Makes this node store and start the run, as soon as its job may. */
	public void runOnly(QueuedRun run) {
		only = run;
		onlyDue.noLaterThan(0);
	}

	void announce(Notification notification, long delayMillis) {
		if (notification.triggerDueAt() != Notification.NEVER) {
			reserve.announceTrigger();
		}
		lanes.announce(notification.runDueAt(), delayMillis);
	}

	void onDue(Runnable listener) {
		lanes.onDue(listener);
		onlyDue.onEarlier(listener);
	}

	boolean hasWork() {
		return lanes.hasWork();
	}

	boolean hasThread(Load load) {
		return load.freeWithin(reserve.limitOfQueue(load.size())) > 0;
	}

	/** Returns how many threads one-shot triggers may have together with queued runs. */
	int limitOfOneShots(Load load) {
		return lanes.hasWork() ? reserve.limitOfQueue(load.size()) : reserve.limitOfOneShots(load.size());
	}

	/** Returns how many of the free threads are the fair share of one-shot triggers. */
	int threadsForOneShots(Load load) {
		List<JobKey> jobs = new ArrayList<>(List.of(FairShares.ONE_SHOTS));
		jobs.addAll(jobsOf(lanes.first()));
		return shares.divide(load.freeWithin(limitOfOneShots(load)), jobs, load.threadsByShare((run) -> true))
			.getOrDefault(FairShares.ONE_SHOTS, 0);
	}

	/** A slow scan runs in the background, and must be done before a thread is free. */
	@Override
	public void refresh(Load load) throws SQLException, JobPersistenceException {
		if (servesQueue && (load.free() > 0 || load.mayPrefetch() || lanes.scansAreSlow())) {
			lanes.refresh();
			if (lanes.hasWork()) {
				reserve.refresh();
			}
		}
	}

	@Override
	public List<Claimed> claim(Lease lease, Load load) throws SQLException, JobPersistenceException {
		QueuedRun single = only;
		if (single != null) {
			return (load.free() > 0 && onlyDue.take().isPresent()) ? claimOnly(lease, single) : List.of();
		}
		if (!lanes.hasWork()) {
			return List.of();
		}
		if (canFillThreads(load)) {
			return fence.claim(lease, (session) -> fillThreads(session, load));
		}
		// Prefetching ends when a slow job is owed one of the threads of quick runs.
		Map<JobKey, Integer> plan = load.mayPrefetch()
				? divide(load.quickThreads(), load.threadsByShare((run) -> !run.quick())) : Map.of();
		if (plan.isEmpty() || !plan.keySet().stream().allMatch((job) -> runsPerThread(job) > 0)) {
			return List.of();
		}
		return fence.claim(lease, (session) -> claim(session, load, plan, true));
	}

	@Override
	public void postpone(long millis) {
		lanes.postpone(millis);
		onlyDue.postpone(millis);
	}

	/** Returns how long it has nothing to claim for a free thread, up to a limit. */
	Duration timeLeft(Load load, Duration limit) {
		if (!servesQueue) {
			return (only != null) ? onlyDue.timeLeft(limit) : limit;
		}
		return canFillThreads(load) ? Duration.ZERO : lanes.timeLeft(limit);
	}

	private boolean canFillThreads(Load load) {
		return lanes.hasWork() && hasThread(load) && !(lanes.isBackingOff() && divideFree(load).isEmpty());
	}

	private Map<JobKey, Integer> divideFree(Load load) {
		return divide(Math.min(load.freeWithin(reserve.limitOfQueue(load.size())), ClaimBudget.MAX_THREADS),
				load.threadsByShare((run) -> true));
	}

	/** A job that the node backs off from is left out, and its threads stay free. */
	private Map<JobKey, Integer> divide(int threads, Map<JobKey, Integer> busy) {
		Map<JobKey, Integer> plan = shares.divide(threads, jobsOf(lanes.first()), busy);
		if (lanes.isBackingOff()) {
			plan.keySet().retainAll(Set.copyOf(jobsOf(lanes.claimable())));
		}
		return plan;
	}

	/** Goes on to other lanes while some have fewer runs than threads. */
	private List<Claimed> fillThreads(Session session, Load before) throws SQLException {
		List<Claimed> claimed = new ArrayList<>();
		Load load = before;
		for (int round = 0; round < MAX_ROUNDS && canFillThreads(load);) {
			// A lane that gives nothing drops out, and must not cost the others their
			// turn.
			round += claimed.addAll(claim(session, load, divideFree(load), false)) ? 1 : 0;
			Map<Boolean, List<Placement>> waits = claimed.stream()
				.filter((one) -> one.result() == null)
				.map(Claimed::placement)
				.collect(Collectors.partitioningBy(Placement::prefetched));
			load = before.plus(waits.getOrDefault(false, List.of()), waits.getOrDefault(true, List.of()).size());
		}
		return claimed;
	}

	/**
	 * Claims what each job's threads can start before the next claim.
	 * @param prefetch whether those threads are still busy
	 */
	private List<Claimed> claim(Session session, Load load, Map<JobKey, Integer> plan, boolean prefetch)
			throws SQLException {
		Map<JobKey, JobRow> admitted = filter.admit(session, batch.rowsOf(session, plan.keySet()));
		int allThreads = plan.values().stream().mapToInt(Integer::intValue).sum();
		int room = ClaimBudget.MAX_PREFETCH - load.waiting();
		int limit = reserve.limitOfQueue(load.size());
		long now = clock.now();
		List<Claimed> claimed = new ArrayList<>();
		Map<JobKey, Integer> unused = new HashMap<>(plan);
		// The jobs of a queue take turns at its limits.
		for (Lanes.Start start : lanes.claimable()
			.stream()
			.sorted(Comparator.comparingLong((first) -> batch.lastTurnOf(first.lane().job())))
			.toList()) {
			JobKey job = start.lane().job();
			Integer threads = unused.remove(job);
			JobRow row = admitted.get(job);
			if (threads == null) {
				continue;
			}
			LimitsInForce limits = (row != null) ? batch.limitsOf(session, row) : null;
			int free = prefetch ? 0 : threads;
			double perThread = (row != null && row.recoverable()) ? runsPerThread(job) : 0;
			// Each run gets its own copy of the job's data.
			int fitting = (row != null) ? Math.min(room, Chunks.MAX_BYTES / Math.max(row.dataSize(), 1)) : 0;
			int count = (int) Math.max(threads,
					Math.min(threads * perThread, free + (double) fitting * threads / allThreads));
			if (row != null && limits != null && isOpenToAll(start.lane(), row, limits)
					&& !lanes.takeSlots(session, start.lane(), count)) {
				continue;
			}
			LimitedBatch.Taken taken = (row == null || limits == null || (prefetch && perThread == 0))
					? LimitedBatch.Taken.REFUSED
					: batch.claim(session, row, limits,
							new LaneRepository.Range(RunState.of(start.lane()), start.lane(), start.after(), now, count,
									true),
							perThread > 0 && count >= MIN_BACKLOG && lanes.hasBacklog(start.lane()), now,
							(index) -> new Placement(job, limit, perThread > 0, index >= free));
			lanes.claimed(session, start, taken, count);
			claimed.addAll(taken.claimed());
		}
		return claimed;
	}

	/**
	 * Returns whether any number of nodes may claim in the lane at once. Other claims
	 * take a lock of their job, and a refusal there holds back no lower priority.
	 */
	private boolean isOpenToAll(Lane lane, JobRow row, LimitsInForce limits) {
		return !lane.partitioned() && !row.exclusive() && !limits.isAny()
				&& catalog.limitsOf(lane.job()).sharding() == null;
	}

	/** A pause does not hold this run, and it stays unstored until its job may start. */
	private List<Claimed> claimOnly(Lease lease, QueuedRun run) throws SQLException, JobPersistenceException {
		List<Claimed> claimed = fence.claim(lease, (session) -> {
			JobRow row = filter.admit(session, batch.rowsOf(session, List.of(run.job()))).get(run.job());
			return (row != null) ? batch.claimNew(session, row, run, clock.now()) : List.of();
		});
		if (claimed.isEmpty()) {
			onlyDue.after(BUSY_WAIT_MILLIS);
		}
		else {
			only = null;
		}
		return claimed;
	}

	/**
	 * Returns how many runs a thread needs to stay busy until the next claim has ended,
	 * or 0 if none may be prefetched.
	 */
	private double runsPerThread(JobKey key) {
		JobDetail job = catalog.detail(key);
		long nanos = (job == null || !job.requestsRecovery() || job.isConcurrentExecutionDisallowed()
				|| batch.isPaced(key)) ? Long.MAX_VALUE : durations.expectedNanos(job).orElse(Long.MAX_VALUE);
		long span = Math.max(Math.min(durations.claimTime().toNanos(), MAX_SPAN_NANOS), ClaimBudget.PREFETCH_NANOS);
		return (nanos < ClaimBudget.PREFETCH_NANOS) ? (double) span / Math.max(nanos, 1) : 0;
	}

	private static List<JobKey> jobsOf(List<Lanes.Start> starts) {
		return starts.stream().map((start) -> start.lane().job()).distinct().toList();
	}

}
