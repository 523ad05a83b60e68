package dev.quartet.spi;

import org.quartz.spi.OperableTrigger;

/**
 * Drives a scheduler by hand, as the test kit does. With a bean of this type, the
 * scheduler has a store of its own in memory, takes its time from the bean, and starts
 * nothing by itself. Times are milliseconds since 1970.
 */
public interface SchedulerDriver {

	/** Receives the scheduler, once it has been created. */
	void connect(ManualScheduler scheduler);

	long now();

	/** Moves the time forward to that of a run. An earlier time changes nothing. */
	void advanceTo(long time);

	/** Returns how much sooner a time that the application has just given is due. */
	long leadOf(long time);

	/** Sees each trigger that is given to Quartz, before its times are worked out. */
	void beforeScheduling(OperableTrigger trigger);

}
