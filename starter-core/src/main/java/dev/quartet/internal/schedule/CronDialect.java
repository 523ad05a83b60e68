package dev.quartet.internal.schedule;

/**
 * The families of cron expression. They differ mostly in how they count weekdays.
 */
enum CronDialect {

	/** Sunday is 1 and Saturday is 7. */
	QUARTZ,

	/** Sunday is 0 or 7, and a wildcard starts on Monday. */
	SPRING,

	/** Sunday is 0 or 7, and a wildcard starts on Sunday. */
	UNIX

}
