package dev.quartet.internal.recovery;

import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;

import dev.quartet.internal.cluster.LeaseLostException;
import dev.quartet.internal.cluster.Membership;
import dev.quartet.internal.jdbc.Database;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.jdbc.Timeouts;
import dev.quartet.internal.store.Removals;
import dev.quartet.internal.store.TriggerRepository;
import dev.quartet.internal.support.BackgroundLoop;
import dev.quartet.internal.support.BackgroundLoops;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;

/**
 * Deletes triggers that will never fire again and have no attempt left to delete them.
 * This reads the whole table, so it is done rarely.
 */
public final class SpentTriggerCleaner implements BackgroundLoop.Duty {

	private static final Duration INTERVAL = Duration.ofMinutes(10);

	private static final int BATCH = 1_000;

	private final Database database;

	private final Membership membership;

	private final TriggerRepository triggers;

	private final Removals removals;

	private final BackgroundLoop loop;

	private volatile boolean active;

	public SpentTriggerCleaner(Database database, Membership membership, TriggerRepository triggers, Removals removals,
			BackgroundLoops loops) {
		this.database = database;
		this.membership = membership;
		this.triggers = triggers;
		this.removals = removals;
		this.loop = loops.add("spent-triggers", this);
	}

	/** Starts the cleaning. A node whose scheduler has never started deletes nothing. */
	public void activate() {
		if (!active && !membership.node().oneShot()) {
			active = true;
			loop.wake();
		}
	}

	@Override
	public Duration step() throws SQLException, JobPersistenceException {
		return (active && database.transaction(Timeouts.LONG, this::deleteSome)) ? Duration.ZERO : INTERVAL;
	}

	/** Returns whether there may be more. */
	private boolean deleteSome(Session session) throws SQLException, LeaseLostException {
		if (membership.fence(session).hasOtherKinds()) {
			return false;
		}
		List<RecoveryRepository.Leftover> leftovers = RecoveryRepository.leftovers(session, BATCH);
		List<JobKey> nonDurable = removals.lockNonDurable(session,
				leftovers.stream().map(RecoveryRepository.Leftover::job).toList());
		triggers.lock(session, leftovers.stream().map(RecoveryRepository.Leftover::trigger).toList());
		triggers.deleteSpent(session, leftovers.stream()
			.collect(Collectors.toMap(RecoveryRepository.Leftover::trigger, RecoveryRepository.Leftover::firedAt)));
		removals.removeUnusedJobs(session, nonDurable);
		return leftovers.size() == BATCH;
	}

}
