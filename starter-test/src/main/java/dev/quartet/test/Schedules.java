package dev.quartet.test;

import java.util.Date;

import org.jspecify.annotations.Nullable;
import org.quartz.Calendar;
import org.quartz.CronTrigger;
import org.quartz.SimpleTrigger;
import org.quartz.spi.OperableTrigger;

/**
 * Moves recurring triggers along with a clock that is set.
 */
final class Schedules {

	private static final long SECOND = 1_000;

	private Schedules() {
	}

	/**
	 * Makes a recurring trigger's next time its first one after the given time. An
	 * interval counts from there, so that a test does not depend on its context's age.
	 * @return false if the trigger has no such time
	 */
	static boolean restart(OperableTrigger trigger, @Nullable Calendar calendar, long formerTime, long time) {
		if (trigger instanceof SimpleTrigger simple && simple.getRepeatCount() == 0) {
			return true;
		}
		long step = (trigger instanceof SimpleTrigger simple) ? simple.getRepeatInterval() : SECOND;
		boolean begun = trigger.getStartTime().getTime() <= Math.max(formerTime, time) + step;
		if (begun && (trigger instanceof SimpleTrigger || trigger instanceof CronTrigger)) {
			Date start = new Date(time + step);
			if (trigger.getEndTime() != null && trigger.getEndTime().before(start)) {
				return false;
			}
			trigger.setStartTime(start);
			trigger.computeFirstFireTime(calendar);
		}
		while (trigger.getNextFireTime() != null && trigger.getNextFireTime().getTime() <= time) {
			trigger.triggered(calendar);
		}
		return trigger.getNextFireTime() != null;
	}

}
