package dev.quartet.firing;

import java.sql.SQLException;
import java.time.Duration;
import java.util.List;

import dev.quartet.cluster.Lease;
import dev.quartet.execution.MethodJob;
import dev.quartet.jdbc.Keys;
import dev.quartet.jdbc.Patience;
import dev.quartet.jdbc.Session;
import dev.quartet.jdbc.Work;
import dev.quartet.rows.StockQuartz;
import dev.quartet.support.BackgroundLoop;
import org.quartz.JobPersistenceException;
import org.quartz.TriggerKey;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the stored states right for nodes of stock Quartz, and takes back what they could
 * not run once the last of them has gone.
 */
public final class StockWatch implements BackgroundLoop.Duty {

	private static final Logger logger = LoggerFactory.getLogger(StockWatch.class);

	private final Node node;

	private final StockQuartz stock;

	private boolean takeoverPending;

	public StockWatch(Node node) {
		this.node = node;
		this.stock = node.tables().stock();
	}

	/** Looks for stock nodes. A node must have looked once before it claims or stores. */
	public StockQuartz.Presence look() throws SQLException, JobPersistenceException {
		StockQuartz.Presence presence = node.database().statement(Patience.BRIEF, stock::look);
		takeoverPending |= presence == StockQuartz.Presence.PRESENT;
		return presence;
	}

	@Override
	public Duration step() throws SQLException, JobPersistenceException {
		Duration interval = node.membership().node().checkInInterval();
		StockQuartz.Presence presence = look();
		if (presence == StockQuartz.Presence.NEVER) {
			// A change of the roster wakes this duty.
			return Duration.ofHours(1);
		}
		Lease lease = node.membership().lease();
		if (!lease.isValid()) {
			return interval;
		}
		boolean more = node.database().transaction(Patience.BRIEF, (session) -> {
			node.membership().fence(session, lease);
			boolean moreToBlock = stock.blockRunning(session);
			return stock.unblock(session) || moreToBlock;
		});
		if (takeoverPending && presence == StockQuartz.Presence.GONE) {
			node.database().transaction(Patience.PATIENT, Work.of((session) -> takeBack(session, lease)));
			takeoverPending = false;
		}
		return more ? Duration.ZERO : interval;
	}

	/** Stock Quartz sets a trigger to ERROR when it can't load the job's class. */
	private void takeBack(Session session, Lease lease) throws SQLException, JobPersistenceException {
		node.membership().fence(session, lease);
		List<TriggerKey> keys = session.sql("own-triggers-in-error")
			.with("class", MethodJob.class.getName())
			.list(Keys::trigger);
		if (!keys.isEmpty()) {
			node.tables().pauses().resetErrors(session, keys);
			session.afterCommit(() -> logger.info("Reset {} triggers that stock Quartz could not run", keys.size()));
		}
	}

}
