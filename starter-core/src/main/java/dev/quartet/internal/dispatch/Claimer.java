package dev.quartet.internal.dispatch;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;

import dev.quartet.internal.cluster.Lease;
import dev.quartet.internal.cluster.Membership;
import dev.quartet.internal.completion.BatchCompleter;
import dev.quartet.internal.execution.ActiveRun;
import dev.quartet.internal.execution.ActiveRuns;
import dev.quartet.internal.execution.JobDurations;
import dev.quartet.internal.jdbc.SqlErrors;
import dev.quartet.internal.run.QueuedRun;
import dev.quartet.internal.support.BackgroundLoop;
import dev.quartet.internal.support.FailureLog;
import org.jspecify.annotations.Nullable;

/**
 * Decides when to claim and how much, and registers what a claim has taken. Nothing is
 * claimed before it is due, so a dead node delays only the runs that it holds.
 */
public final class Claimer {

	/** How long a run may wait for its thread before it returns to the queue. */
	private static final Duration THREAD_WAIT = Duration.ofSeconds(30);

	/** The same for a prefetched run, which another node may be able to start. */
	private static final Duration PREFETCH_WAIT = Duration.ofMillis(500);

	private static final long BACKLOG_WAIT_MILLIS = 5;

	private static final long LEASE_WAIT_MILLIS = 250;

	private final ClaimTransaction claims;

	private final DueTime due;

	private final PrefetchBuffer prefetched;

	private final ActiveRuns active;

	private final JobDurations durations;

	private final BatchCompleter completer;

	private final Membership membership;

	private final FailureLog failures;

	private final ReentrantLock lock = new ReentrantLock();

	private volatile boolean standby;

	private volatile @Nullable QueuedRun only;

	private int failed;

	public Claimer(ClaimTransaction claims, DueTime due, PrefetchBuffer prefetched, ActiveRuns active,
			JobDurations durations, BatchCompleter completer, Membership membership, FailureLog failures) {
		this.claims = claims;
		this.due = due;
		this.prefetched = prefetched;
		this.active = active;
		this.durations = durations;
		this.completer = completer;
		this.membership = membership;
		this.failures = failures;
	}

	/**
	 * Makes this node store and start the run, as soon as its job may, and claim nothing
	 * else.
	 */
	public void runOnly(QueuedRun run) {
		only = run;
		due.noLaterThan(0);
	}

	/** Lets claims go ahead. */
	public void resume() {
		standby = false;
		due.noLaterThan(0);
	}

	/** Waits until no claim is under way. */
	public void awaitIdle(Duration limit) throws InterruptedException {
		if (lock.tryLock(limit.toMillis(), TimeUnit.MILLISECONDS)) {
			lock.unlock();
		}
	}

	void standBy() {
		standby = true;
		active.all().forEach(ActiveRun::handBack);
	}

	/** Claims runs for the free threads, and prefetches quick ones beyond that. */
	List<ActiveRun> claim(int free) {
		return claim(new ClaimBudget(durations, free, false));
	}

	/**
	 * Claims the next batch while the workers are busy, if a backlog of quick runs is
	 * draining.
	 */
	void prefetch(int threads) {
		ClaimBudget last = claims.lastFullBudget();
		if (last != null && last.tookOnlyQuickRuns() && prefetched.isLow(last.batchOf(membership.node().threads()))) {
			claim(new ClaimBudget(durations, threads, true));
		}
	}

	/** Never throws, and always sets the time of the next claim. */
	private List<ActiveRun> claim(ClaimBudget budget) {
		lock.lock();
		try {
			// Under the lock, so that no claim follows the one that a shutdown waits for.
			OptionalLong announced = due.take();
			QueuedRun single = only;
			Lease lease = membership.lease();
			if (announced.isEmpty() || standby || (single == null && membership.node().threads() == 0)) {
				return List.of();
			}
			if (completer.isBehind() || !lease.isValid()) {
				due.after(lease.isValid() ? BACKLOG_WAIT_MILLIS : LEASE_WAIT_MILLIS);
				return List.of();
			}
			List<ActiveRun> runs = register(claims.claim(lease, budget, announced.getAsLong(), single), lease);
			if (single != null && !runs.isEmpty()) {
				only = null;
			}
			failed = 0;
			return runs;
		}
		catch (Throwable ex) {
			if (!SqlErrors.isLockTimeout(ex)) {
				failures.failed("claims", ex);
			}
			due.after(BackgroundLoop.backoff(++failed).toMillis());
			if (active.claimEnded()) {
				// The commit may have gone through although its acknowledgement did not.
				completer.reportUnattended();
			}
			return List.of();
		}
		finally {
			active.claimEnded();
			lock.unlock();
		}
	}

	private List<ActiveRun> register(List<ClaimBatch.Claimed> claimed, Lease lease) {
		List<ActiveRun> runs = new ArrayList<>();
		for (ClaimBatch.Claimed one : claimed) {
			ActiveRun run = new ActiveRun(one.run(), one.bundle(), lease, completer,
					one.prefetched() ? PREFETCH_WAIT : THREAD_WAIT);
			active.add(run);
			if (one.result() != null) {
				run.end(one.result());
			}
			else if (standby) {
				// A standby has handed back only the runs that were registered before it.
				run.handBack();
			}
			else if (one.prefetched()) {
				prefetched.add(run);
			}
			else {
				runs.add(run);
			}
		}
		return runs;
	}

}
