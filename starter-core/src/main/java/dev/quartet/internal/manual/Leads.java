package dev.quartet.internal.manual;

import java.util.HashMap;
import java.util.Map;

import dev.quartet.internal.dispatch.ManualClaimer;
import dev.quartet.internal.run.QueuedRun;
import dev.quartet.spi.SchedulerDriver;
import org.quartz.TriggerKey;

/**
 * How much sooner than their stored times triggers and runs are due. See
 * {@link SchedulerDriver#leadOf}.
 */
final class Leads implements ManualClaimer.Timeline {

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

	@Override
	public synchronized long horizonOf(long time) {
		return time + longest;
	}

	@Override
	public synchronized long dueAt(TriggerKey key, long storedTime) {
		return Math.max(storedTime - leads.getOrDefault(key, 0L), driver.now());
	}

	@Override
	public synchronized void advanceTo(TriggerKey key, long storedTime) {
		driver.advanceTo(dueAt(key, storedTime));
		if (QueuedRun.isRun(key)) {
			// The time of a further attempt comes from the driver.
			leads.remove(key);
		}
	}

	synchronized void clear() {
		leads.clear();
		longest = 0;
	}

}
