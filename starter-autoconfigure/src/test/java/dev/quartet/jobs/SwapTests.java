package dev.quartet.jobs;

import java.util.Properties;

import dev.quartet.Overlap;
import dev.quartet.QuartzJob;
import dev.quartet.autoconfigure.TestApps;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.quartz.CronScheduleBuilder;
import org.quartz.JobBuilder;
import org.quartz.JobDetail;
import org.quartz.JobKey;
import org.quartz.Scheduler;
import org.quartz.SchedulerException;
import org.quartz.Trigger;
import org.quartz.TriggerBuilder;
import org.quartz.TriggerKey;
import org.quartz.impl.calendar.HolidayCalendar;
import org.quartz.impl.jdbcjobstore.PostgreSQLDelegate;

import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.scheduling.quartz.SchedulerFactoryBean;

import static dev.quartet.jobs.Support.scheduler;
import static org.assertj.core.api.Assertions.assertThat;

/** Quartet's first start on rows that were changed at run time under stock Quartz. */
@ExtendWith(OutputCaptureExtension.class)
class SwapTests {

	private static final String IN_CODE = "0 0 2 1 JAN ?";

	private static final String BY_OPERATOR = "0 0 3 1 JAN ?";

	private static final JobKey JOB = new JobKey("plain");

	@RegisterExtension
	final TestApps apps = new TestApps();

	@BeforeEach
	void changeAtRunTimeUnderStock() throws Exception {
		apps.app().start().close();
		Properties properties = new Properties();
		properties.setProperty("org.quartz.jobStore.driverDelegateClass", PostgreSQLDelegate.class.getName());
		SchedulerFactoryBean stock = new SchedulerFactoryBean();
		stock.setSchedulerName("quartzScheduler");
		stock.setDataSource(apps.database().dataSource());
		stock.setQuartzProperties(properties);
		stock.afterPropertiesSet();
		try {
			stock.getScheduler().scheduleJob(job("plain", 7), trigger("plain", BY_OPERATOR));
			stock.getScheduler().addCalendar("holidays", holidays("operator's"), false, false);
		}
		finally {
			stock.destroy();
		}
	}

	@Test
	void changesMadeAtRunTimeStayUntilTheCodeChanges(CapturedOutput output) throws SchedulerException {
		for (int start = 0; start < 2; start++) {
			Scheduler scheduler = scheduler(version("plain", IN_CODE).start());
			assertThat(cron()).isEqualTo(BY_OPERATOR);
			assertThat(scheduler.getJobDetail(JOB).getJobDataMap().getInt("size")).isEqualTo(7);
			assertThat(scheduler.getCalendar("holidays").getDescription()).isEqualTo("operator's");
			apps.close();
		}
		assertThat(output).containsOnlyOnce("The stored trigger DEFAULT.yearly differs");
		version("plain", "0 0 4 1 JAN ?").start();
		assertThat(cron()).isEqualTo("0 0 4 1 JAN ?");
	}

	@Test
	void explicitOverwritingAppliesTheCode() {
		version("plain", IN_CODE).with("spring.quartz.overwrite-existing-jobs=true").start();
		assertThat(cron()).isEqualTo(IN_CODE);
	}

	@Test
	void renamedClassIsAppliedAndTheScheduleStays() {
		apps.sql().update("UPDATE qrtz_job_details SET job_class_name = 'gone.Before'");
		version("plain", IN_CODE).start();
		assertThat(apps.sql().queryForList("SELECT job_class_name FROM qrtz_job_details", String.class))
			.containsExactly(DeployTests.Plain.class.getName());
		assertThat(cron()).isEqualTo(BY_OPERATOR);
	}

	@Test
	void triggerFollowsItsRenamedJob() throws SchedulerException {
		Scheduler scheduler = scheduler(version("renamed", IN_CODE).start());
		assertThat(scheduler.getTrigger(new TriggerKey("yearly")).getJobKey().getName()).isEqualTo("renamed");
	}

	@Test
	void jobThatGainsTheAnnotationBecomesRecoverable() throws SchedulerException {
		apps.sql().update("UPDATE qrtz_job_details SET job_class_name = ?", Annotated.class.getName());
		assertThat(scheduler(apps.app(Annotated.class).start()).getJobDetail(JOB).requestsRecovery()).isTrue();
	}

	private TestApps.App version(String job, String cron) {
		return apps.app()
			.withBean("job", job(job, 3))
			.withBean("trigger", trigger(job, cron))
			.withBean("holidays", holidays("code's"));
	}

	private String cron() {
		return apps.sql().queryForObject("SELECT cron_expression FROM qrtz_cron_triggers", String.class);
	}

	private static JobDetail job(String name, int size) {
		return JobBuilder.newJob(DeployTests.Plain.class)
			.withIdentity(name)
			.usingJobData("size", size)
			.storeDurably()
			.build();
	}

	private static Trigger trigger(String job, String cron) {
		return TriggerBuilder.newTrigger()
			.withIdentity("yearly")
			.forJob(job)
			.withSchedule(CronScheduleBuilder.cronSchedule(cron))
			.build();
	}

	private static HolidayCalendar holidays(String description) {
		HolidayCalendar calendar = new HolidayCalendar();
		calendar.setDescription(description);
		return calendar;
	}

	@QuartzJob(name = "plain", overlap = Overlap.ALLOW)
	static class Annotated extends DeployTests.Plain {

	}

}
