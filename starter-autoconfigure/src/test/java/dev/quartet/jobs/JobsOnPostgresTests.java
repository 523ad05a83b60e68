package dev.quartet.jobs;

import dev.quartet.autoconfigure.TestApps;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.quartz.JobBuilder;
import org.quartz.SchedulerException;
import org.quartz.TriggerBuilder;

import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;

import static dev.quartet.jobs.Support.patiently;
import static org.assertj.core.api.Assertions.assertThat;

@Tag("fast")
class JobsOnPostgresTests extends JobsContract {

	@Override
	TestApps.App app(TestApps apps) {
		return apps.app(Work.class);
	}

	@Test
	void runOfAPlainTriggerIsInTheHistory() throws SchedulerException {
		scheduler.scheduleJob(JobBuilder.newJob(Work.Broken.class).withIdentity("once").build(),
				TriggerBuilder.newTrigger().withIdentity("now").build());
		patiently().until(() -> Support.count(apps.sql(), """
				qrtz_history WHERE job_name = 'once' AND trigger_name = 'now' AND instance_name = 'only' AND is_last
				AND outcome = 'FAILED' AND scheduled_at <= started_at AND started_at <= ended_at""") == 1);
	}

	@Test
	void backlogOfOldHistoryIsPrunedByTheDefaultAges() {
		JdbcTemplate sql = apps.sql();
		sql.update(
				"""
						INSERT INTO qrtz_history (run_id, scheduled_at, ended_at, attempt, is_last, sched_name, job_name, job_group, outcome)
						SELECT gen_random_uuid(), 0, (extract(epoch FROM now()) - days * 86400) * 1000, 1, true, 'quartzScheduler',
						       outcome || days, 'old', outcome
						FROM (VALUES ('SUCCEEDED', 6, 1), ('SUCCEEDED', 8, 12000), ('FAILED', 29, 1), ('FAILED', 31, 1))
						     v (outcome, days, copies), generate_series(1, copies)""");
		ConfigurableApplicationContext second = app(apps).with("quartet.node.runs-jobs=false").start();
		patiently().until(() -> Support.count(sql, "qrtz_history WHERE job_group = 'old'") <= 2);
		second.close();
		assertThat(sql.queryForList("SELECT job_name FROM qrtz_history WHERE job_group = 'old'", String.class))
			.containsExactlyInAnyOrder("SUCCEEDED6", "FAILED29");
	}

}
