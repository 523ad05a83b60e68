package dev.quartet.internal.dispatch;

import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;

import dev.quartet.internal.cluster.Lease;
import dev.quartet.internal.cluster.Membership;
import dev.quartet.internal.completion.BatchCompleter;
import dev.quartet.internal.execution.ActiveRun;
import dev.quartet.internal.execution.ActiveRuns;
import dev.quartet.internal.execution.Load;
import dev.quartet.internal.jdbc.SqlErrors;
import dev.quartet.internal.support.BackgroundLoop;
import dev.quartet.internal.support.FailureLog;
import org.quartz.JobPersistenceException;

/**
 * Lets a source claim if the node is fit for it, and registers what it has taken. Nothing
 * is claimed before it is due, so a dead node delays only the runs that it holds.
 */
public final class Claimer {

	/** How long a run may wait for its thread before it returns to the queue. */
	private static final Duration THREAD_WAIT = Duration.ofSeconds(30);

	/** The same for a prefetched run, which another node may be able to start. */
	private static final Duration PREFETCH_WAIT = Duration.ofMillis(500);

	private static final Duration BACKLOG_WAIT = Duration.ofMillis(5);

	private static final Duration LEASE_WAIT = Duration.ofMillis(250);

	private final ClaimFence fence;

	private final ActiveRuns active;

	private final BatchCompleter completer;

	private final Membership membership;

	private final FailureLog failures;

	private final ReentrantLock lock = new ReentrantLock();

	private final Map<ClaimSource, Integer> failed = new HashMap<>();

	public Claimer(ClaimFence fence, ActiveRuns active, BatchCompleter completer, Membership membership,
			FailureLog failures) {
		this.fence = fence;
		this.active = active;
		this.completer = completer;
		this.membership = membership;
		this.failures = failures;
	}

	/** Waits until no claim is under way. */
	public void awaitIdle(Duration limit) throws InterruptedException {
		if (lock.tryLock(limit.toMillis(), TimeUnit.MILLISECONDS)) {
			lock.unlock();
		}
	}

	void resume() {
		fence.setStandby(false);
	}

	void standBy() {
		fence.setStandby(true);
		active.all().forEach(ActiveRun::handBack);
	}

	/** Returns how long the node should wait before it claims anything. */
	Duration pause() {
		return !membership.lease().isValid() ? LEASE_WAIT : completer.isBehind() ? BACKLOG_WAIT : Duration.ZERO;
	}

	/** It never throws. */
	void refresh(ClaimSource source, Load load) {
		attempt(source, (lease) -> {
			source.refresh(load);
			return List.of();
		});
	}

	/** Returns the claimed runs that need a thread. It never throws. */
	List<ActiveRun> claim(ClaimSource source, Load load) {
		return attempt(source, (lease) -> source.claim(lease, load));
	}

	private List<ActiveRun> attempt(ClaimSource source, Step step) {
		lock.lock();
		try {
			// Under the lock, so that no claim follows the one that a shutdown waits for.
			if (fence.isInStandby() || !pause().isZero()) {
				return List.of();
			}
			Lease lease = membership.lease();
			List<Claimed> claimed = step.apply(lease);
			if (!claimed.isEmpty()) {
				failed.remove(source);
			}
			return register(claimed, lease);
		}
		catch (ClaimFence.Refused ex) {
			source.postpone(membership.node().checkInInterval().toMillis());
			return List.of();
		}
		catch (Throwable ex) {
			if (!SqlErrors.isLockTimeout(ex)) {
				failures.failed("claims", ex);
			}
			source.postpone(BackgroundLoop.backoff(failed.merge(source, 1, Integer::sum)).toMillis());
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

	private List<ActiveRun> register(List<Claimed> claimed, Lease lease) {
		List<ActiveRun> runs = new ArrayList<>();
		for (Claimed one : claimed) {
			ActiveRun run = one.activate(lease, completer, one.placement().prefetched() ? PREFETCH_WAIT : THREAD_WAIT);
			active.add(run);
			if (one.result() != null) {
				run.end(one.result());
			}
			else if (fence.isInStandby()) {
				// A standby has handed back only the runs that were registered before it.
				run.handBack();
			}
			else {
				runs.add(run);
			}
		}
		return runs;
	}

	private interface Step {

		List<Claimed> apply(Lease lease) throws SQLException, JobPersistenceException;

	}

}
