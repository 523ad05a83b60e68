package dev.quartet.internal.manual;

import java.util.HashMap;
import java.util.Map;

import dev.quartet.internal.run.QueuedRun;
import dev.quartet.spi.SchedulerDriver;
import org.quartz.TriggerKey;

/**
 * How much sooner than their stored times triggers are due. See
 * {@link SchedulerDriver#leadOf}.
 */
final class Leads {

	private final SchedulerDriver driver;

	private final Map<TriggerKey, Long> leads = new HashMap<>();

	private long longest;

	Leads(SchedulerDriver driver) {
		this.driver = driver;
	}

	/** Notes a time that the application has chosen. */
	synchronized void note(TriggerKey trigger, long time) {
		long lead = (time > driver.now()) ? driver.leadOf(time) : 0;
		leads.compute(trigger, (key, former) -> (lead > 0) ? lead : null);
		longest = Math.max(longest, lead);
	}

	synchronized long longest() {
		return longest;
	}

	/** Advances the driver to a trigger's time if that is due by the limit. */
	synchronized boolean advanceTo(TriggerKey trigger, long storedTime, long limit) {
		long time = storedTime - leads.getOrDefault(trigger, 0L);
		if (time > limit) {
			return false;
		}
		if (QueuedRun.isRun(trigger)) {
			// The time of a further attempt comes from the driver.
			leads.remove(trigger);
		}
		driver.advanceTo(time);
		return true;
	}

	synchronized void clear() {
		leads.clear();
		longest = 0;
	}

}
