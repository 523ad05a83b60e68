package dev.quartet.firing;

import java.sql.SQLException;
import java.time.Duration;
import java.util.Date;
import java.util.List;
import java.util.Map;

import dev.quartet.cluster.DatabaseClock;
import dev.quartet.jdbc.Keys;
import dev.quartet.jdbc.Patience;
import dev.quartet.jdbc.Session;
import dev.quartet.jdbc.Work;
import dev.quartet.rows.Tables;
import dev.quartet.rows.TriggerRows;
import dev.quartet.schedule.NextTimes;
import dev.quartet.support.BackgroundLoop;
import dev.quartet.support.Text;
import org.quartz.JobPersistenceException;
import org.quartz.SimpleTrigger;
import org.quartz.Trigger;
import org.quartz.TriggerKey;
import org.quartz.impl.jdbcjobstore.Constants;
import org.quartz.spi.OperableTrigger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Brings back the schedules that fired while the database's clock was ahead. A frequent
 * one goes on from now. Any other goes on after the last time that it has run for.
 */
final class ScheduleRewinder implements BackgroundLoop.Duty {

	private static final Logger logger = LoggerFactory.getLogger(ScheduleRewinder.class);

	private final Node node;

	ScheduleRewinder(Node node) {
		this.node = node;
	}

	/**
	 * Runs at start-up, since no node may have seen the clock go back, and when it is
	 * woken.
	 */
	@Override
	public Duration step() throws SQLException, JobPersistenceException {
		long after = node.now() + DatabaseClock.JUMP.toMillis();
		List<Map.Entry<TriggerKey, Long>> fired = node.database()
			.transaction(Patience.PATIENT,
					(session) -> session.sql("triggers-fired-in-future")
						.with("after", after)
						.list((row) -> Map.entry(Keys.trigger(row), row.getLong("ran_for"))));
		for (Map.Entry<TriggerKey, Long> trigger : fired) {
			node.database()
				.transaction(Patience.PATIENT,
						Work.of((session) -> rewind(session, trigger.getKey(), trigger.getValue())));
		}
		return Duration.ofDays(365);
	}

	private void rewind(Session session, TriggerKey key, long ranFor) throws SQLException, JobPersistenceException {
		Tables tables = node.tables();
		tables.stock().lock(session);
		node.membership().fence(session, node.membership().lease());
		for (TriggerRows.Locked locked : tables.triggers().lock(session, List.of(key))) {
			if (locked.next() != null && !locked.is(Trigger.TriggerState.ERROR)
					&& !Constants.TTYPE_BLOB.equals(locked.type())) {
				OperableTrigger trigger = tables.triggers().find(session, List.of(key)).get(0);
				if (rewind(trigger, ranFor)) {
					tables.writer().overwrite(session, locked, trigger, locked.state());
					session.afterCommit(() -> logger.info(
							"Trigger {} fired while the database's clock was ahead, and goes on at {}",
							Text.oneLine(key), trigger.getNextFireTime().toInstant()));
				}
			}
		}
	}

	/** The claim checks the new time against the trigger's calendar. */
	private boolean rewind(OperableTrigger trigger, long ranFor) {
		long now = node.now();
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
