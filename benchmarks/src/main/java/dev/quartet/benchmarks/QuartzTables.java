package dev.quartet.benchmarks;

import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneOffset;

import org.springframework.jdbc.core.JdbcTemplate;

/**
 * Fills the standard tables in SQL, where stock Quartz's own API would take minutes.
 */
final class QuartzTables {

	/** The name that Spring Boot gives a scheduler. */
	static final String SCHEDULER = "quartzScheduler";

	private static final String TRIGGERS = """
			INSERT INTO qrtz_triggers (sched_name, trigger_name, trigger_group, job_name, job_group, next_fire_time,
			    prev_fire_time, priority, trigger_state, trigger_type, start_time, end_time, misfire_instr)
			SELECT ?, n, ?, coalesce(?, n::text), 'DEFAULT', ? + n * ? / 1000, -1, 5, 'WAITING', ?, ? + n * ? / 1000, 0, 0
			FROM generate_series(?::bigint, ? - 1) n""";

	private QuartzTables() {
	}

	/** Adds one-shot triggers of an existing job, {@code step} microseconds apart. */
	static void addOneShots(JdbcTemplate sql, String group, String job, int from, int to, long time, long step) {
		sql.update(TRIGGERS, SCHEDULER, group, job, time, step, "SIMPLE", time, step, from, to);
		analyse(sql);
		sql.update("INSERT INTO qrtz_simple_triggers SELECT ?, n, ?, 0, 0, 0 FROM generate_series(?, ? - 1) n",
				SCHEDULER, group, from, to);
	}

	/**
	 * Adds jobs that each have a daily cron trigger, all first due at the given second.
	 */
	static void addCronJobs(JdbcTemplate sql, int count, Instant second, boolean recoverable) {
		LocalTime time = LocalTime.ofInstant(second, ZoneOffset.UTC);
		sql.update("""
				INSERT INTO qrtz_job_details SELECT ?, n, 'DEFAULT', null, ?, true, false, false, ?, null
				FROM generate_series(0, ? - 1) n""", SCHEDULER, LedgerJob.class.getName(), recoverable, count);
		analyse(sql);
		sql.update(TRIGGERS, SCHEDULER, "DEFAULT", null, second.toEpochMilli(), 0, "CRON", second.toEpochMilli(), 0, 0,
				count);
		analyse(sql);
		sql.update("INSERT INTO qrtz_cron_triggers SELECT ?, n, 'DEFAULT', ?, 'UTC' FROM generate_series(0, ? - 1) n",
				SCHEDULER, time.getSecond() + " " + time.getMinute() + " " + time.getHour() + " * * ?", count);
	}

	/**
	 * Without statistics, the foreign key checks of Quartz's own tables read whole
	 * groups.
	 */
	private static void analyse(JdbcTemplate sql) {
		sql.execute("ANALYZE qrtz_job_details, qrtz_triggers");
	}

}
