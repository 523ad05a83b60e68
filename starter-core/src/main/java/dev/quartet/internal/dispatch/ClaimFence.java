package dev.quartet.internal.dispatch;

import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;

import dev.quartet.internal.cluster.ClusterState;
import dev.quartet.internal.cluster.Lease;
import dev.quartet.internal.cluster.Membership;
import dev.quartet.internal.execution.ActiveRuns;
import dev.quartet.internal.jdbc.Database;
import dev.quartet.internal.jdbc.SqlWork;
import dev.quartet.internal.jdbc.Timeouts;
import dev.quartet.internal.store.Coexistence;
import org.quartz.JobPersistenceException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The transaction of a claim. It takes nothing unless the node is a member, is not in
 * standby, and shares the scheduler with no node of another kind.
 */
public final class ClaimFence {

	private static final Logger logger = LoggerFactory.getLogger(ClaimFence.class);

	private final Database database;

	private final Membership membership;

	private final Coexistence coexistence;

	private final ActiveRuns active;

	private volatile boolean heldByOtherKinds;

	private volatile boolean standby;

	public ClaimFence(Database database, Membership membership, Coexistence coexistence, ActiveRuns active) {
		this.database = database;
		this.membership = membership;
		this.coexistence = coexistence;
		this.active = active;
	}

	/** Returns whether live nodes of another kind keep this node from firing. */
	public boolean isHeldByOtherKinds() {
		return heldByOtherKinds;
	}

	boolean isInStandby() {
		return standby;
	}

	void setStandby(boolean standby) {
		this.standby = standby;
	}

	/**
	 * Runs a claim.
	 * @throws Refused if the node may not claim now
	 */
	List<Claimed> claim(Lease lease, SqlWork<List<Claimed>> work) throws SQLException, JobPersistenceException {
		return database.transaction(Timeouts.SHORT, (session) -> {
			coexistence.beforeClaim(session);
			check(membership.fence(session, lease));
			List<Claimed> claimed = work.apply(session);
			// A slow claim may have taken what was scheduled after the standby began.
			if (standby) {
				throw new Refused();
			}
			active.claiming(claimed.stream().map((one) -> one.run().id()).collect(Collectors.toSet()));
			return claimed;
		});
	}

	private void check(ClusterState cluster) {
		coexistence.notice(cluster);
		if (cluster.hasOtherKinds() && !heldByOtherKinds) {
			logger.warn("Nodes of {} share this scheduler, so this node fires nothing until they have gone",
					cluster.hasStockNodes() ? "stock Quartz" : "Quartet 0.1");
		}
		else if (heldByOtherKinds && !cluster.hasOtherKinds()) {
			logger.warn("The last node of stock Quartz or Quartet 0.1 has gone, so this node takes over");
		}
		heldByOtherKinds = cluster.hasOtherKinds();
		if (heldByOtherKinds) {
			throw new Refused();
		}
	}

	/** Rolls a claim back. */
	@SuppressWarnings("serial")
	static final class Refused extends RuntimeException {

	}

}
