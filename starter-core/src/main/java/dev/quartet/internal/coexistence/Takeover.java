package dev.quartet.internal.coexistence;

import java.sql.SQLException;
import java.util.List;
import java.util.Set;

import dev.quartet.internal.cluster.Membership;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.store.Pauses;
import dev.quartet.internal.store.TriggerRepository;
import org.quartz.JobPersistenceException;
import org.quartz.TriggerKey;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import static dev.quartet.internal.store.QuartzTables.LOCKS;

/**
 * Takes back what nodes of stock Quartz could not run, once the last of them has gone.
 */
public final class Takeover {

	/** A row of {@code LOCKS} that exists from a stock node's start to the takeover. */
	static final String MARK = "QUARTET_TAKEOVER";

	private static final Logger logger = LoggerFactory.getLogger(Takeover.class);

	private final Membership membership;

	private final OtherNodes others;

	private final TriggerRepository triggers;

	private final Pauses pauses;

	public Takeover(Membership membership, OtherNodes others, TriggerRepository triggers, Pauses pauses) {
		this.membership = membership;
		this.others = others;
		this.triggers = triggers;
		this.pauses = pauses;
	}

	/**
	 * Returns whether it is done.
	 * @param stockSeen whether any node has seen stock since the last takeover
	 */
	boolean takeBack(Session session, boolean stockSeen) throws SQLException, JobPersistenceException {
		others.beforeChange(session);
		if (membership.fence(session).hasOtherKinds()) {
			return false;
		}
		if (stockSeen) {
			LOCKS.row(session, MARK).take();
			resetErrors(session);

		}
		requeueDroppedRuns(session);
		return true;
	}

	/** Stock sets a trigger to ERROR when it can't load the job's class. */
	private void resetErrors(Session session) throws SQLException {
		List<TriggerKey> keys = StockRepository.ownTriggersInError(session);
		if (!keys.isEmpty()) {
			pauses.resetErrors(session, keys);
			session.afterCommit(() -> logger.info("Reset {} triggers that stock Quartz could not run", keys.size()));
		}
	}

	/** Stock deletes a dead node's attempts, and recovers none of an annotated method. */
	private void requeueDroppedRuns(Session session) throws SQLException {
		List<TriggerKey> found = StockRepository.droppedRuns(session);
		if (found.isEmpty()) {
			return;
		}
		// A peer may have requeued and claimed them before this has their locks.
		triggers.lock(session, found);
		List<TriggerKey> keys = StockRepository.droppedRuns(session)
			.stream()
			.filter(Set.copyOf(found)::contains)
			.toList();
		StockRepository.rewind(session, keys);
		pauses.resetErrors(session, keys);
		keys.forEach((key) -> session.afterCommit(() -> logger
			.warn("Run {} starts again, because its node died and stock Quartz could not recover it", key.getName())));
	}

}
