package dev.quartet.test;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

import dev.quartet.internal.run.QueuedRun;
import org.jspecify.annotations.Nullable;
import org.quartz.TriggerKey;
import org.quartz.spi.OperableTrigger;
import org.quartz.spi.TriggerFiredBundle;

/**
 * Fires triggers in the order of their times, and takes the clock along.
 */
final class DueTriggers {

	private final TestClock clock;

	/** See {@link TestClock#leadOf}. */
	private final Map<TriggerKey, Long> leads = new ConcurrentHashMap<>();

	DueTriggers(TestClock clock) {
		this.clock = clock;
	}

	/** Notes a time that the application has chosen. */
	void given(TriggerKey trigger, long time) {
		long lead = (time > clock.millis()) ? clock.leadOf(time) : 0;
		leads.compute(trigger, (key, former) -> (lead > 0) ? lead : null);
	}

	void forget() {
		leads.clear();
	}

	/** Fires the earliest trigger that is due by then, if there is one. */
	@Nullable TriggerFiredBundle fireNext(MemoryJobStore store, long noLaterThan) {
		long horizon = noLaterThan + leads.values().stream().mapToLong(Long::longValue).max().orElse(0);
		List<OperableTrigger> early = new ArrayList<>();
		try {
			for (List<OperableTrigger> next = store.acquireNextTriggers(horizon, 1, 0); !next.isEmpty(); next = store
				.acquireNextTriggers(horizon, 1, 0)) {
				OperableTrigger trigger = next.get(0);
				long time = trigger.getNextFireTime().getTime() - leads.getOrDefault(trigger.getKey(), 0L);
				if (time > noLaterThan) {
					early.add(trigger);
					continue;
				}
				clock.advanceTo(time);
				if (QueuedRun.isRun(trigger.getKey())) {
					leads.remove(trigger.getKey());
				}
				TriggerFiredBundle fired = store.triggersFired(next).get(0).getTriggerFiredBundle();
				if (fired != null) {
					return fired;
				}
			}
			return null;
		}
		finally {
			early.forEach(store::releaseAcquiredTrigger);
		}
	}

}
