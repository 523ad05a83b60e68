package dev.quartet.autoconfigure;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;

import dev.quartet.Jobs;
import dev.quartet.QuartzJob;
import dev.quartet.RunResult;
import org.quartz.Job;
import org.quartz.JobExecutionContext;

import org.springframework.context.ApplicationContext;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * A job with which a test can tell that an application's scheduler works.
 */
class Echo {

	/** Runs the job, and returns the name of its thread. */
	static String runIn(ApplicationContext app) {
		CompletableFuture<RunResult> run = app.getBean(Jobs.class).trigger("echo").completion();
		return assertThat(run).succeedsWithin(Duration.ofSeconds(30)).actual().value(String.class);
	}

	@QuartzJob(name = "echo")
	String echo() {
		return Thread.currentThread().getName();
	}

	static class Idle implements Job {

		@Override
		public void execute(JobExecutionContext context) {
		}

	}

}
