package dev.quartet.firing;

import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;

import dev.quartet.cluster.Lease;
import dev.quartet.cluster.Member;
import dev.quartet.cluster.Membership;
import dev.quartet.jdbc.Database;
import dev.quartet.jdbc.Patience;
import dev.quartet.support.BackgroundLoop;
import dev.quartet.support.BackgroundLoops;
import org.quartz.JobPersistenceException;

/**
 * Evicts silent peers, and has their work recovered and stuck triggers repaired. It runs
 * when the roster changes, and now and then in case it missed a change.
 */
final class Sweeper implements BackgroundLoop.Duty {

	private static final int CHECK_INS_PER_SWEEP = 15;

	private final Node node;

	private final Recovery recovery;

	private final Repairs repairs;

	private final BackgroundLoop loop;

	private final AtomicReference<List<Member>> silent = new AtomicReference<>(List.of());

	private volatile boolean active;

	Sweeper(Node node, Recovery recovery, BackgroundLoops loops) {
		this.node = node;
		this.recovery = recovery;
		this.repairs = new Repairs(node);
		this.loop = loops.add("recovery", this);
	}

	void activate() {
		active = true;
		wake();
	}

	void wake() {
		loop.wake();
	}

	void evict(List<Member> members) {
		silent.set(members);
		wake();
	}

	@Override
	public Duration step() throws SQLException, JobPersistenceException {
		Duration interval = node.membership().node().checkInInterval().multipliedBy(CHECK_INS_PER_SWEEP);
		Lease lease = node.membership().lease();
		if (!active || !lease.isValid()) {
			return node.membership().node().checkInInterval();
		}
		for (Member member : Objects.requireNonNull(silent.getAndSet(List.of()))) {
			try {
				node.membership().evict(member, lease);
			}
			catch (SQLException ex) {
				// The next check-in lists it again. The others must not wait for it.
				if (!Database.isLockTimeout(ex)) {
					throw ex;
				}
			}
		}
		boolean more = node.database().transaction(Patience.BRIEF, (session) -> {
			Membership.Standing standing = node.membership().fence(session, lease);
			session.sql("delete-nodes-without-check-in").update();
			boolean moreRuns = recovery.recover(session, lease);
			// While stock Quartz is alive, those states are its own.
			return (!standing.hasStockNodes() && repairs.freeStuckTriggers(session)) || moreRuns;
		});
		return more ? Duration.ZERO : interval;
	}

}
