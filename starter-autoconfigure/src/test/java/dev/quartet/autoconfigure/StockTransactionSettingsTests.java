package dev.quartet.autoconfigure;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

import javax.sql.DataSource;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.quartz.ExecuteInJTATransaction;
import org.quartz.JobBuilder;
import org.quartz.JobDetail;
import org.quartz.Scheduler;
import org.quartz.SchedulerException;
import org.quartz.TriggerBuilder;

import org.springframework.boot.quartz.autoconfigure.QuartzTransactionManager;
import org.springframework.boot.quartz.autoconfigure.SchedulerFactoryBeanCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.support.JdbcTransactionManager;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

/**
 * The annotations with which stock Quartz is told about transactions.
 */
class StockTransactionSettingsTests {

	private static final String SECOND_JOB_IS_REFUSED = """
			<job-scheduling-data xmlns="http://www.quartz-scheduler.org/xml/JobSchedulingData" version="2.0">
			<schedule>
			<job><name>first</name><job-class>%1$s</job-class><durability>true</durability><recover>false</recover></job>
			<job><name>second</name><job-class>%1$s</job-class></job>
			</schedule>
			</job-scheduling-data>"""
		.formatted(Echo.Idle.class.getName());

	@RegisterExtension
	final TestApps apps = new TestApps();

	@Test
	void schedulingDataIsRegisteredInATransactionOfTheMarkedManager(@TempDir Path folder) throws Exception {
		String location = Files.writeString(folder.resolve("jobs.xml"), SECOND_JOB_IS_REFUSED).toUri().toString();
		SchedulerFactoryBeanCustomizer xml = (bean) -> bean.setJobSchedulingDataLocation(location);
		assertThatThrownBy(apps.app(MarkedManager.class).withBean("xml", xml)::start).hasMessageContaining("second");
		assertThat(apps.sql().queryForList("SELECT job_name FROM qrtz_job_details")).isEmpty();
	}

	@Test
	void declaredJobThatAsksForJtaStopsStartUp() {
		assertThat(apps.app(JtaDeclaration.class).refusal()).hasMessageContaining("@ExecuteInJTATransaction")
			.hasMessageContaining("@Transactional");
	}

	@Test
	void jobThatAsksForJtaIsRefusedAtTheCall() throws SchedulerException {
		Scheduler scheduler = apps.app().start().getBean(Scheduler.class);
		JobDetail job = JobBuilder.newJob(InheritsJta.class).withIdentity("jta").storeDurably().build();
		assertThatExceptionOfType(SchedulerException.class).isThrownBy(() -> scheduler.addJob(job, true))
			.withMessageContaining("@Transactional");
		assertThatExceptionOfType(SchedulerException.class)
			.isThrownBy(() -> scheduler.scheduleJob(job, TriggerBuilder.newTrigger().build()))
			.withMessageContaining("@Transactional");
		assertThat(scheduler.checkExists(job.getKey())).isFalse();
	}

	@Test
	void storedJobThatAsksForJtaDoesNotRunWithoutIt() throws SchedulerException {
		Scheduler scheduler = apps.app().start().getBean(Scheduler.class);
		JobDetail job = JobBuilder.newJob(Echo.Idle.class).withIdentity("adopted").storeDurably().build();
		scheduler.addJob(job, true);
		apps.sql().update("UPDATE qrtz_job_details SET job_class_name = ?", Jta.class.getName());
		scheduler.triggerJob(job.getKey());
		List<Map<String, Object>> history = await().atMost(Notes.PATIENCE)
			.until(() -> apps.sql().queryForList("SELECT * FROM qrtz_history"), (rows) -> !rows.isEmpty());
		assertThat(history.toString()).contains("FAILED", "@Transactional");
	}

	static class MarkedManager {

		@Bean
		@QuartzTransactionManager
		JdbcTransactionManager quartzManager(DataSource dataSource) {
			return new JdbcTransactionManager(dataSource);
		}

	}

	static class JtaDeclaration {

		@Bean
		JobDetail jta() {
			return JobBuilder.newJob(Jta.class).withIdentity("jta").storeDurably().build();
		}

	}

	@ExecuteInJTATransaction
	static class Jta extends Echo.Idle {

	}

	static class InheritsJta extends Jta {

	}

}
