package dev.quartet.internal.recovery;

import java.sql.SQLException;
import java.time.Duration;
import java.util.Date;
import java.util.List;
import java.util.Map;

import dev.quartet.internal.cluster.DatabaseClock;
import dev.quartet.internal.cluster.Membership;
import dev.quartet.internal.jdbc.Database;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.jdbc.SqlWork;
import dev.quartet.internal.jdbc.Timeouts;
import dev.quartet.internal.schedule.NextTimes;
import dev.quartet.internal.store.Coexistence;
import dev.quartet.internal.store.LockedTrigger;
import dev.quartet.internal.store.TriggerRepository;
import dev.quartet.internal.store.TriggerWriter;
import dev.quartet.internal.support.BackgroundLoop;
import dev.quartet.internal.support.Text;
import org.quartz.JobPersistenceException;
import org.quartz.SimpleTrigger;
import org.quartz.Trigger;
import org.quartz.TriggerKey;
import org.quartz.impl.jdbcjobstore.Constants;
import org.quartz.spi.OperableTrigger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Rewinds the schedules that fired while the database's clock was ahead. A frequent one
 * resumes from now, and any other after the last time that it ran for.
 */
public final class ScheduleRewinder implements BackgroundLoop.Duty {

	private static final Logger logger = LoggerFactory.getLogger(ScheduleRewinder.class);

	private final Database database;

	private final Membership membership;

	private final TriggerRepository triggers;

	private final TriggerWriter writer;

	private final Coexistence coexistence;

	public ScheduleRewinder(Database database, Membership membership, TriggerRepository triggers, TriggerWriter writer,
			Coexistence coexistence) {
		this.database = database;
		this.membership = membership;
		this.triggers = triggers;
		this.writer = writer;
		this.coexistence = coexistence;
	}

	/** Runs when the clock goes back, and at start-up in case no node saw that. */
	@Override
	public Duration step() throws SQLException, JobPersistenceException {
		long after = membership.clock().now() + DatabaseClock.JUMP.toMillis();
		List<Map.Entry<TriggerKey, Long>> fired = database.transaction(Timeouts.LONG,
				(session) -> RecoveryRepository.firedAfter(session, after));
		for (Map.Entry<TriggerKey, Long> trigger : fired) {
			database.transaction(Timeouts.LONG,
					SqlWork.of((session) -> rewind(session, trigger.getKey(), trigger.getValue())));
		}
		return Duration.ofDays(365);
	}

	private void rewind(Session session, TriggerKey key, long ranFor) throws SQLException, JobPersistenceException {
		coexistence.beforeChange(session);
		membership.fence(session);
		for (LockedTrigger locked : triggers.lock(session, List.of(key))) {
			if (locked.next() != null && !locked.is(Trigger.TriggerState.ERROR)
					&& !Constants.TTYPE_BLOB.equals(locked.type())) {
				OperableTrigger trigger = triggers.findIfReadable(session, key);
				if (trigger != null && rewind(trigger, ranFor)) {
					writer.overwrite(session, locked, trigger, locked.state());
					session.afterCommit(() -> logger.info(
							"Trigger {} fired while the database's clock was ahead, and goes on at {}",
							Text.oneLine(key), trigger.getNextFireTime().toInstant()));
				}
			}
		}
	}

	/** The claim checks the new time against the trigger's calendar. */
	private boolean rewind(OperableTrigger trigger, long ranFor) {
		long now = membership.clock().now();
		long from = NextTimes.isFrequent(trigger) ? now : Math.max(now, ranFor);
		Date stored = trigger.getNextFireTime();
		Date previous = trigger.getPreviousFireTime();
		if (trigger instanceof SimpleTrigger simple) {
			if (simple.getRepeatCount() != SimpleTrigger.REPEAT_INDEFINITELY) {
				return false;
			}
			// A misfire or a fixed delay has moved its start along with the clock.
			if (previous != null && previous.getTime() > now && trigger.getStartTime().getTime() > from) {
				trigger.setStartTime(new Date(from));
			}
		}
		Date next = NextTimes.after(trigger, null, from);
		trigger.setNextFireTime(next);
		trigger.setPreviousFireTime((previous != null && previous.getTime() > from) ? new Date(from) : previous);
		return next != null && next.before(stored);
	}

}
