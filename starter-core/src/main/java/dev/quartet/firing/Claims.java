package dev.quartet.firing;

import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;

import dev.quartet.cluster.Lease;
import dev.quartet.cluster.Membership;
import dev.quartet.execution.ActiveRun;
import dev.quartet.execution.QueuedRun;
import dev.quartet.execution.RunHost;
import dev.quartet.jdbc.Database;
import dev.quartet.jdbc.Patience;
import dev.quartet.jdbc.Session;
import dev.quartet.support.BackgroundLoop;
import dev.quartet.support.FailureLog;
import org.jspecify.annotations.Nullable;
import org.quartz.JobPersistenceException;
import org.quartz.TriggerKey;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Claims what is due now, in one transaction that waits for nobody, and works out when to
 * look again. Nothing is claimed ahead of its time, so a dead node delays nothing.
 */
final class Claims {

	private static final Logger logger = LoggerFactory.getLogger(Claims.class);

	private static final String DUTY = "claims";

	private static final long MAX_LOCKED_WAIT_MILLIS = 250;

	private static final long FLOOR_MILLIS = 100;

	private final Node node;

	private final RunHost host;

	private final Admission admission;

	private final Alarm alarm;

	private final TriggerAdvancer advancer;

	private final Reserve reserve;

	private final BooleanSupplier listening;

	private final BooleanSupplier standby;

	private final FailureLog failures;

	private final Runnable sweep;

	private final Set<TriggerKey> oversized = new HashSet<>();

	private final ReentrantLock lock = new ReentrantLock();

	private volatile Set<String> uncommitted = Set.of();

	private volatile boolean heldByStock;

	private volatile @Nullable Long busySinceNanos;

	private volatile @Nullable Appetite fullClaim;

	private boolean progressed;

	private long floor;

	private long floorSince;

	private long lockedWaitMillis;

	private int failed;

	/**
	 * Creates the claimer.
	 * @param sweep asks for a look at rows that a claim may have left behind
	 */
	Claims(Node node, RunHost host, Alarm alarm, BooleanSupplier listening, BooleanSupplier standby,
			FailureLog failures, Runnable sweep) {
		this.node = node;
		this.host = host;
		this.admission = new Admission(node);
		this.alarm = alarm;
		this.advancer = new TriggerAdvancer(node.settings().misfireThreshold());
		this.reserve = new Reserve(node, failures);
		this.listening = listening;
		this.standby = standby;
		this.failures = failures;
		this.sweep = sweep;
	}

	/**
	 * Returns whether a firing's row may be visible while its run is not yet registered.
	 */
	boolean isUnderWay(String firingId) {
		return uncommitted.contains(firingId);
	}

	/** Returns runs that an earlier claim took ahead, for the free threads. */
	List<ActiveRun> takeReserved(int free) {
		return reserve.start(free);
	}

	boolean isHeldByStockNodes() {
		return heldByStock;
	}

	/** Returns whether one claim has been going on for longer than this. */
	boolean isStalled(Duration limit) {
		Long since = busySinceNanos;
		return since != null && System.nanoTime() - since > limit.toNanos();
	}

	/** Waits until no claim is under way. */
	void awaitIdle(Duration limit) throws InterruptedException {
		if (lock.tryLock(limit.toMillis(), TimeUnit.MILLISECONDS)) {
			lock.unlock();
		}
	}

	/**
	 * Claims runs for the free threads. It never throws: nothing may end Quartz's loop.
	 * @param only a run to store and claim in one step, in place of the queue
	 */
	List<ActiveRun> claim(int free, @Nullable QueuedRun only) {
		List<ActiveRun> runs = claim(new Appetite(node.execution().pace(), free, false), only);
		if (runs.isEmpty()) {
			// Quartz's loop comes round by itself only when it has been given runs.
			alarm.ringIfDue();
		}
		return runs;
	}

	/**
	 * Returns whether a backlog of quick runs is draining, and the reserve is running
	 * out.
	 */
	boolean wantsRefill() {
		Appetite last = fullClaim;
		return last != null && last.isStreaming() && reserve.isLow(last.batchOf(node.membership().node().threads()));
	}

	/** Claims into the reserve, while this many threads work on what it held. */
	void refill(int threads) {
		claim(new Appetite(node.execution().pace(), threads, true), null);
	}

	private List<ActiveRun> claim(Appetite appetite, @Nullable QueuedRun only) {
		lock.lock();
		busySinceNanos = System.nanoTime();
		try {
			// Under the lock, so that no claim follows the one that a shutdown waits for.
			if (standby.getAsBoolean()) {
				return List.of();
			}
			Lease lease = node.membership().lease();
			if (!lease.isValid()) {
				alarm.noLaterThan(node.now() + MAX_LOCKED_WAIT_MILLIS);
				return List.of();
			}
			List<ClaimBatch.Claimed> claimed = node.database()
				.transaction(Patience.HASTY, (session) -> claim(session, lease, appetite, only));
			failed = 0;
			return register(claimed, lease);
		}
		catch (Throwable ex) {
			if (!Database.isLockTimeout(ex)) {
				failures.failed(DUTY, ex);
			}
			alarm.noLaterThan(node.now() + BackgroundLoop.backoff(++failed).toMillis());
			fullClaim = null;
			if (!uncommitted.isEmpty()) {
				// The commit may have gone through although its acknowledgement did not.
				uncommitted = Set.of();
				sweep.run();
			}
			return List.of();
		}
		finally {
			uncommitted = Set.of();
			busySinceNanos = null;
			lock.unlock();
		}
	}

	private List<ActiveRun> register(List<ClaimBatch.Claimed> claimed, Lease lease) {
		List<ActiveRun> runs = new ArrayList<>();
		for (ClaimBatch.Claimed one : claimed) {
			ActiveRun run = new ActiveRun(one.firing(), one.bundle(), lease, host, one.patience());
			node.execution().runs().add(run);
			if (one.ending() != null) {
				run.end(one.ending());
			}
			else if (standby.getAsBoolean()) {
				// The standby has handed back only what was registered by then.
				run.handBack();
			}
			else if (one.ahead()) {
				reserve.add(run);
			}
			else {
				runs.add(run);
			}
		}
		return runs;
	}

	private List<ClaimBatch.Claimed> claim(Session session, Lease lease, Appetite appetite, @Nullable QueuedRun only)
			throws SQLException, JobPersistenceException {
		node.tables().stock().keepOut(session);
		Membership.Standing standing = node.membership().fence(session, lease);
		long now = node.now();
		if (standing.hasStockNodes() != heldByStock) {
			heldByStock = standing.hasStockNodes();
			logger.warn(heldByStock
					? "Nodes of stock Quartz share this scheduler, so this node fires nothing until they have gone"
					: "The last node of stock Quartz has gone, so this node takes over");
		}
		if (heldByStock) {
			alarm.noLaterThan(now + node.membership().node().checkInInterval().toMillis());
			return List.of();
		}
		int limit = appetite.limit(fullClaim);
		List<ClaimBatch.Row> rows = (only != null) ? lockOnly(session, only) : lockDue(session, now, limit);
		ClaimBatch batch = new ClaimBatch(node, session, now, advancer, oversized);
		batch.fire(rows, admission.admit(session, rows.stream().map(ClaimBatch.Row::job).toList()), appetite);
		batch.write();
		progressed = batch.changedAnything();
		uncommitted = batch.claimed().stream().map((run) -> run.firing().id()).collect(Collectors.toSet());
		if (only != null) {
			if (!progressed) {
				node.tables().removals().discard(session, List.of(QueuedRun.keyOf(only.id())));
				alarm.noLaterThan(now + MAX_LOCKED_WAIT_MILLIS);
			}
		}
		else if (rows.size() == limit || batch.leftSome()) {
			fullClaim = appetite;
			floor = rows.get(0).trigger().next();
			alarm.keepDue(now);
		}
		else {
			fullClaim = null;
			planNextLook(session, now);
		}
		return batch.claimed();
	}

	/**
	 * While a backlog drains, each claim starts where the last one did, so that it need
	 * not step over all the dead index entries again. It looks at everything ten times a
	 * second.
	 */
	private List<ClaimBatch.Row> lockDue(Session session, long now, int limit) throws SQLException {
		floor = Math.min(floor, alarm.taken());
		if (fullClaim == null || now - floorSince > FLOOR_MILLIS) {
			floor = Long.MIN_VALUE;
			floorSince = now;
			// After a claim full of locked jobs, the same claim again would starve the
			// rest.
			if (fullClaim == null || progressed) {
				admission.forgetContention();
			}
		}
		return admission.restrict(session.sql("claim-due"))
			.with("floor", floor)
			.with("now", now)
			.with("limit", limit)
			.list(ClaimBatch.Row::read);
	}

	/** No other node can take the run, because none sees it before it is claimed. */
	private List<ClaimBatch.Row> lockOnly(Session session, QueuedRun run) throws SQLException, JobPersistenceException {
		node.tables().runs().insertQuietly(session, List.of(run));
		return session.sql("claim-run").with("run", run.id()).list(ClaimBatch.Row::read);
	}

	private void planNextLook(Session session, long now) throws SQLException {
		admission.forgetContention();
		long horizon = now + node.settings().pollInterval(listening.getAsBoolean()).toMillis();
		alarm.noLaterThan(
				admission.restrict(session.sql("next-due")).with("now", now).with("horizon", horizon).list((row) -> {
					long next = Objects.requireNonNullElse(row.getObject("upcoming", Long.class), horizon);
					if (row.getObject("overdue") == null) {
						lockedWaitMillis = 0;
						return next;
					}
					// Whoever has it locked may let go without a word.
					lockedWaitMillis = progressed ? 0 : Math.min(2 * lockedWaitMillis + 5, MAX_LOCKED_WAIT_MILLIS);
					return Math.min(next, now + lockedWaitMillis);
				}).get(0));
	}

}
