package dev.quartet.jobs;

import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;

import dev.quartet.Jobs;
import dev.quartet.Run;
import dev.quartet.RunHandle;
import dev.quartet.RunResult;
import dev.quartet.autoconfigure.TestApps;
import dev.quartet.testbed.JavaProcess;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.quartz.Scheduler;
import org.quartz.TriggerKey;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.AutoConfigurationPackage;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;

/** What the tests of this package share. */
final class Support {

	static final Duration PATIENCE = Duration.ofSeconds(90);

	static final String MEMORY = "spring.quartz.job-store-type=memory";

	static final String QUICK_CHECK_INS = "spring.quartz.properties.org.quartz.jobStore.clusterCheckinInterval=100";

	static final String THREADS = "spring.quartz.properties.org.quartz.threadPool.threadCount=";

	static final String NODE = "spring.quartz.properties.org.quartz.scheduler.instanceId=";

	private Support() {
	}

	static ConditionFactory patiently() {
		return Awaitility.await().atMost(PATIENCE).pollDelay(Duration.ZERO).pollInterval(Duration.ofMillis(20));
	}

	static RunResult resultOf(RunHandle run) {
		return run.completion().orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS).join();
	}

	static Jobs jobs(ApplicationContext app) {
		return app.getBean(Jobs.class);
	}

	static Scheduler scheduler(ApplicationContext app) {
		return app.getBean(Scheduler.class);
	}

	static TriggerKey scheduleOf(String job) {
		return new TriggerKey(job, "QUARTET_SCHEDULES");
	}

	static Run lookUp(Jobs jobs, RunHandle run) {
		return jobs.find(run.id()).orElseThrow();
	}

	static int count(JdbcTemplate sql, String from) {
		return sql.queryForObject("SELECT count(*) FROM " + from, Integer.class);
	}

	/** Describes a process that is an application with these beans. */
	static JavaProcess.Builder process(Class<?>... beans) {
		return JavaProcess.of(Application.class)
			.properties("spring.main.banner-mode=off", "spring.datasource.hikari.minimum-idle=0",
					"spring.autoconfigure.exclude=org.springframework.boot.hibernate.autoconfigure.HibernateJpaAutoConfiguration,"
							+ "org.springframework.boot.data.jpa.autoconfigure.DataJpaRepositoriesAutoConfiguration,"
							+ "org.springframework.boot.liquibase.autoconfigure.LiquibaseAutoConfiguration,"
							+ "org.springframework.boot.flyway.autoconfigure.FlywayAutoConfiguration")
			.properties(
					Arrays.stream(beans).map((bean) -> "spring.main.sources=" + bean.getName()).toArray(String[]::new));
	}

	static JavaProcess ready(JavaProcess node) {
		node.awaitOutput("Node is ready", PATIENCE);
		return node;
	}

	/** It has the package of the applications that share its database. */
	@EnableAutoConfiguration
	@AutoConfigurationPackage(basePackageClasses = TestApps.class)
	static class Application {

		public static void main(String[] args) {
			SpringApplication application = new SpringApplication(Application.class);
			application.setWebApplicationType(WebApplicationType.NONE);
			application.run(args);
			System.out.println("Node is ready");
		}

	}

}
