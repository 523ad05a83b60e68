package dev.quartet.sample.cluster;

import java.time.Duration;

import javax.sql.DataSource;

import org.quartz.CronScheduleBuilder;
import org.quartz.Job;
import org.quartz.JobBuilder;
import org.quartz.JobDetail;
import org.quartz.JobExecutionContext;
import org.quartz.JobExecutionException;
import org.quartz.SchedulerException;
import org.quartz.Trigger;
import org.quartz.TriggerBuilder;

import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.support.GenericApplicationContext;

/** A node with thirty crons that fire each second and write to the {@link Ledger}. */
@EnableAutoConfiguration
public class LedgerNode {

	static final int JOBS = 30;

	static final String READY = "The node is ready";

	private static final Duration WORK = Duration.ofMillis(200);

	public static void main(String[] args) {
		new SpringApplicationBuilder(LedgerNode.class).web(WebApplicationType.NONE)
			.properties("spring.config.name=none", "spring.flyway.enabled=false")
			.initializers((context) -> declareJobs((GenericApplicationContext) context))
			.run(args);
		System.out.println(READY);
	}

	private static void declareJobs(GenericApplicationContext context) {
		for (int i = 0; i < JOBS; i++) {
			JobDetail job = JobBuilder.newJob(Tick.class).withIdentity("job-" + i).storeDurably().build();
			Trigger trigger = TriggerBuilder.newTrigger()
				.withIdentity("cron-" + i)
				.forJob(job)
				.withSchedule(CronScheduleBuilder.cronSchedule("* * * * * ?"))
				.build();
			context.registerBean("job" + i, JobDetail.class, () -> job);
			context.registerBean("trigger" + i, Trigger.class, () -> trigger);
		}
	}

	public static class Tick implements Job {

		private final Ledger ledger;

		Tick(DataSource dataSource) {
			this.ledger = new Ledger(dataSource);
		}

		@Override
		public void execute(JobExecutionContext context) throws JobExecutionException {
			long startedAt = System.currentTimeMillis();
			try {
				ledger.write(new Ledger.Entry(context.getJobDetail().getKey().getName(),
						context.getScheduledFireTime().getTime(), startedAt,
						context.getScheduler().getSchedulerInstanceId()));
				Thread.sleep(WORK.toMillis());
			}
			catch (SchedulerException | InterruptedException ex) {
				throw new JobExecutionException(ex);
			}
		}

	}

}
