package dev.quartet.internal.dispatch;

import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;

import dev.quartet.internal.cluster.Lease;
import dev.quartet.internal.cluster.LeaseLostException;
import dev.quartet.internal.cluster.Membership;
import dev.quartet.internal.jdbc.Database;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.jdbc.Timeouts;
import dev.quartet.internal.run.QueuedRun;
import dev.quartet.internal.store.Coexistence;
import dev.quartet.internal.store.RunRepository;
import dev.quartet.internal.store.RunRepository.DueTrigger;
import org.jspecify.annotations.Nullable;
import org.quartz.JobPersistenceException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The transaction of a claim. It locks what is due, skipping locked rows, fires it, and
 * sets the time of the next claim.
 */
public final class ClaimTransaction {

	private static final Logger logger = LoggerFactory.getLogger(ClaimTransaction.class);

	private static final long MAX_LOCKED_WAIT_MILLIS = 250;

	private static final long FLOOR_MILLIS = 100;

	private final Database database;

	private final Membership membership;

	private final RunRepository runs;

	private final JobFilter filter;

	private final ClaimBatch batch;

	private final Coexistence coexistence;

	private final DueTime due;

	private final Supplier<Duration> pollInterval;

	private volatile boolean heldByOtherKinds;

	private volatile @Nullable ClaimBudget lastFull;

	private boolean progressed;

	private long floor;

	private long floorSince;

	private long lockedWaitMillis;

	public ClaimTransaction(Database database, Membership membership, RunRepository runs, JobFilter filter,
			ClaimBatch batch, Coexistence coexistence, DueTime due, Supplier<Duration> pollInterval) {
		this.database = database;
		this.membership = membership;
		this.runs = runs;
		this.filter = filter;
		this.batch = batch;
		this.coexistence = coexistence;
		this.due = due;
		this.pollInterval = pollInterval;
	}

	/** Returns whether live nodes of another kind keep this node from firing. */
	public boolean isHeldByOtherKinds() {
		return heldByOtherKinds;
	}

	/** Returns the budget of the last claim, if that left runs behind. */
	@Nullable ClaimBudget lastFullBudget() {
		return lastFull;
	}

	/**
	 * Claims in a transaction of its own.
	 * @param announced the earliest due time that has been announced since the last claim
	 * @param only a run to store and claim in one step, in place of the queue
	 */
	List<ClaimBatch.Claimed> claim(Lease lease, ClaimBudget budget, long announced, @Nullable QueuedRun only)
			throws SQLException, JobPersistenceException {
		floor = Math.min(floor, announced);
		try {
			return database.transaction(Timeouts.SHORT,
					(session) -> mayFire(session, lease) ? claim(session, budget, only) : List.of());
		}
		catch (SQLException | JobPersistenceException | RuntimeException | Error ex) {
			lastFull = null;
			throw ex;
		}
	}

	private boolean mayFire(Session session, Lease lease) throws SQLException, LeaseLostException {
		coexistence.beforeClaim(session);
		boolean held = membership.fence(session, lease).hasOtherKinds();
		if (held != heldByOtherKinds) {
			heldByOtherKinds = held;
			logger.warn(
					held ? "Nodes of stock Quartz share this scheduler, so this node fires nothing until they have gone"
							: "The last node of stock Quartz has gone, so this node takes over");
		}
		if (held) {
			due.after(membership.node().checkInInterval().toMillis());
		}
		return !held;
	}

	private List<ClaimBatch.Claimed> claim(Session session, ClaimBudget budget, @Nullable QueuedRun only)
			throws SQLException, JobPersistenceException {
		long now = membership.clock().now();
		int limit = budget.limit(lastFull);

		List<DueTrigger> rows = (only != null) ? runs.insertAndLock(session, only) : lockDue(session, now, limit);
		ClaimBatch.Result result = batch.fire(session, now, rows,
				filter.admit(session, rows.stream().map(DueTrigger::job).toList()), budget);
		progressed = result.changedAnything();
		if (only != null) {
			if (!progressed) {
				session.connection().rollback();
				due.after(MAX_LOCKED_WAIT_MILLIS);
			}
		}
		else if (rows.size() == limit || result.leftSome()) {
			lastFull = budget;
			floor = rows.get(0).trigger().next();
			due.noLaterThan(now);
		}
		else {
			lastFull = null;
			scheduleNextClaim(session, now);
		}
		return result.claimed();
	}

	/**
	 * While a backlog drains, each claim starts where the last one did, so that it need
	 * not step over all the dead index entries again. Ten times a second it scans from
	 * the start.
	 */
	private List<DueTrigger> lockDue(Session session, long now, int limit) throws SQLException {
		if (lastFull == null || now - floorSince > FLOOR_MILLIS) {
			floor = Long.MIN_VALUE;
			floorSince = now;
			// After a claim that met only locked jobs, skip them or the others starve.
			if (lastFull == null || progressed) {
				filter.forgetContention();
			}
		}
		return runs.lockDue(session, filter.selection(), floor, now, limit);
	}

	private void scheduleNextClaim(Session session, long now) throws SQLException {
		filter.forgetContention();
		long horizon = now + pollInterval.get().toMillis();
		RunRepository.NextDue next = runs.nextDue(session, filter.selection(), now, horizon);
		due.noLaterThan(Objects.requireNonNullElse(next.upcoming(), horizon));
		// The transaction that locks an overdue trigger may end without notifying.
		lockedWaitMillis = (progressed || !next.overdue()) ? 0
				: Math.min(2 * lockedWaitMillis + 5, MAX_LOCKED_WAIT_MILLIS);
		if (next.overdue()) {
			due.noLaterThan(now + lockedWaitMillis);
		}
	}

}
