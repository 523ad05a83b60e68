package dev.quartet.jobs;

import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

import dev.quartet.Jobs;
import dev.quartet.LimitType;
import dev.quartet.QuartzJob;
import dev.quartet.autoconfigure.TestApps;
import dev.quartet.spi.Action;
import dev.quartet.spi.LimitSettings;
import dev.quartet.spi.LocalNode;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.quartz.CronScheduleBuilder;
import org.quartz.JobKey;
import org.quartz.Scheduler;
import org.quartz.SchedulerException;
import org.quartz.Trigger;
import org.quartz.TriggerBuilder;
import org.quartz.TriggerKey;

import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

/**
 * What deploys do to an operator's crons and limits, and what a node without a job's code
 * knows of them.
 */
@Tag("extended")
class OperatorSettingsTests {

	private static final String AT_TWO = "0 0 2 1 JAN ?";

	private static final String AT_THREE = "0 0 3 1 JAN ?";

	private static final String AT_NINE = "0 0 9 1 JAN ?";

	private static final JobKey REPORT = new JobKey("report");

	private static final List<TriggerKey> CRONS = List.of(Support.scheduleOf("report"), new TriggerKey("yearly"));

	@RegisterExtension
	final TestApps apps = new TestApps();

	@Test
	void anOverrideOutlastsDeploysUntilTheCodesScheduleChanges() throws SchedulerException {
		overrideAll(version(AT_TWO).start());
		apps.close();
		LocalNode described = node(version(AT_TWO).with("description=Changed").start());
		assertThat(described.cluster().triggers(CRONS).get(1).trigger().getDescription()).isEqualTo("Changed");
		assertThat(crons(described)).containsOnly(AT_NINE + " by alice");
		apps.close();
		LocalNode moved = node(version(AT_THREE).start());
		assertThat(crons(moved)).containsOnly(AT_THREE);
		moved.schedules().override(CRONS.get(0), AT_NINE, "alice");
		apps.close();
		assertThat(crons(node(version(AT_NINE).start()))).as("The code has taken the override over")
			.containsOnly(AT_NINE);
		assertThat(apps.sql().queryForList("SELECT * FROM qrtz_cron_overrides")).isEmpty();
	}

	@Test
	void anOverriddenScheduleIsOrphanedAndComesBackLikeAnyOther() throws SchedulerException {
		ConfigurableApplicationContext owner = version(AT_TWO).start();
		ConfigurableApplicationContext stranger = apps.app().with(Support.QUICK_CHECK_INS).start();
		overrideAll(stranger);
		LocalNode node = node(stranger);
		owner.close();
		Support.patiently()
			.until(() -> node.cluster().triggers(CRONS).stream().allMatch((trigger) -> trigger.next() == null));
		assertThatIllegalStateException().isThrownBy(() -> node.schedules().override(CRONS.get(0), AT_THREE, "bob"))
			.withMessageContaining("No live node");
		version(AT_TWO).start();
		assertThat(crons(node)).containsOnly(AT_NINE + " by alice");
		node.schedules().override(CRONS.get(0), null, "bob");
		assertThat(crons(node)).startsWith(AT_TWO);

		stranger.getBean(Scheduler.class).rescheduleJob(CRONS.get(1), yearly(AT_THREE, ""));
		assertThat(crons(node)).as("The application's own change is no override").endsWith(AT_THREE);
		assertThatIllegalStateException().isThrownBy(() -> node.schedules().override(CRONS.get(1), AT_NINE, "bob"))
			.withMessageContaining("at run time");
	}

	@Test
	void aNodeWithoutTheCodeKnowsTheQueueAndChangesLimitsThatLast() throws SchedulerException {
		version(AT_TWO).start().close();
		LocalNode stranger = node(apps.app().start());
		assertThat(stranger.queues().ofJobs()).isEqualTo(Map.of(REPORT, "backoffice"));
		stranger.limits().change(Action.Subject.job(REPORT), Map.of(LimitType.CONCURRENCY, "0"));
		stranger.limits().change(Action.Subject.queue("backoffice"), Map.of(LimitType.RATE, "9/s"));

		Jobs jobs = node(version(AT_TWO).with(Support.QUICK_CHECK_INS).start()).jobs();
		assertThat(jobs.queueLimits("backoffice").inForce()).containsEntry(LimitType.RATE, "9/s");
		jobs.trigger("report");
		assertThat(stranger.cluster().jobs(List.of(REPORT)).get(0).queue().waits().limits())
			.containsExactly("concurrency 0", "rate 9/s of the queue backoffice");

		Callable<LimitSettings.Limit> concurrency = () -> stranger.limits()
			.of(Action.Subject.job(REPORT))
			.items()
			.get(0);
		ConfigurableApplicationContext rolledBack = version(AT_TWO).with("quartet.jobs.report.concurrency=7").start();
		Support.patiently().until(concurrency, new LimitSettings.Limit(LimitType.CONCURRENCY, "7", "7", false)::equals);
		rolledBack.close();
		Support.patiently().until(concurrency, (limit) -> limit.declared().equals("4"));
	}

	private TestApps.App version(String cron) {
		return apps.app(Reports.class).with("cron=" + cron, "quartet.queues.backoffice.rate=1/s");
	}

	private static void overrideAll(ApplicationContext app) throws SchedulerException {
		for (TriggerKey key : CRONS) {
			node(app).schedules().override(key, AT_NINE, "alice");
		}
	}

	private static List<String> crons(LocalNode node) throws SchedulerException {
		return node.schedules()
			.describe(node.cluster().triggers(CRONS))
			.stream()
			.map((schedule) -> schedule.timing().cron()
					+ ((schedule.override() != null) ? " by " + schedule.override().actor() : ""))
			.toList();
	}

	private static LocalNode node(ApplicationContext app) {
		return app.getBean(LocalNode.class);
	}

	private static Trigger yearly(String cron, String description) {
		return TriggerBuilder.newTrigger()
			.withIdentity("yearly")
			.forJob(REPORT)
			.withDescription(description)
			.withSchedule(CronScheduleBuilder.cronSchedule(cron))
			.build();
	}

	static class Reports {

		@QuartzJob(name = "report", cron = "${cron}", queue = "backoffice", concurrency = "4")
		void report() {
		}

		@Bean
		static Trigger yearlyTrigger(@Value("${cron}") String cron, @Value("${description:}") String description) {
			return yearly(cron, description);
		}

	}

}
