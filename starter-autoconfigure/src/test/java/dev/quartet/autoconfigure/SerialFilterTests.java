package dev.quartet.autoconfigure;

import java.time.Duration;
import java.util.UUID;

import dev.quartet.Jobs;
import dev.quartet.testbed.JavaProcess;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.quartz.JobBuilder;
import org.quartz.JobDetail;
import org.quartz.Scheduler;
import org.quartz.SchedulerException;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * In processes of their own, because a JVM's filter can be set only once.
 */
@Tag("slow")
class SerialFilterTests {

	private static final String NEEDED = "org.quartz.JobDataMap;org.quartz.utils.*;java.util.HashMap;java.util.Map$Entry";

	private final TestApps apps = new TestApps();

	@Test
	void filterThatRejectsJobDataStopsStartUpAndNamesWhatToAllow() {
		assertThat(outputWith("!*")).contains("APPLICATION FAILED TO START", "jdk.serialFilter", NEEDED);
	}

	@Test
	void runsWorkUnderTheNamedPatternAndRejectedDataIsRefusedAtTheCall() {
		assertThat(outputWith(NEEDED + ";!*")).contains("Run SUCCEEDED")
			.containsPattern("Refused: .*'id'.*jdk.serialFilter.*java.util.UUID");
	}

	@Test
	void dataAsPropertiesNeedsNoPattern() {
		assertThat(outputWith("!*", "spring.quartz.properties.org.quartz.jobStore.useProperties=true"))
			.contains("Run SUCCEEDED");
	}

	private String outputWith(String filter, String... properties) {
		try (JavaProcess process = JavaProcess.of(App.class)
			.lean()
			.without("reactor|reactive-streams|r2dbc")
			.jvmOptions("-Djdk.serialFilter=" + filter)
			.properties(apps.database().properties())
			.properties("spring.main.web-application-type=none")
			.properties(properties)
			.start()) {
			process.awaitExit(Duration.ofMinutes(2));
			return process.output();
		}
	}

	@EnableAutoConfiguration
	static class App {

		public static void main(String[] args) throws Exception {
			try (ConfigurableApplicationContext app = SpringApplication.run(new Class<?>[] { App.class, Notes.class },
					args)) {
				JobDetail job = JobBuilder.newJob(Echo.Idle.class).storeDurably().build();
				job.getJobDataMap().put("id", UUID.randomUUID());
				try {
					app.getBean(Scheduler.class).addJob(job, false);
				}
				catch (SchedulerException ex) {
					System.out.println("Refused: " + ex.getMessage());
				}
				Notes.assertSucceeds(app.getBean(Jobs.class).enqueue(new Notes.Note("filtered")));
				System.out.println("Run SUCCEEDED");
			}
		}

	}

}
