package dev.quartet.sample.launcher;

import dev.quartet.JobContext;
import dev.quartet.sample.ShopApplication;
import org.jspecify.annotations.Nullable;
import org.quartz.JobExecutionContext;
import org.quartz.JobExecutionException;
import org.quartz.listeners.JobListenerSupport;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.boot.quartz.autoconfigure.SchedulerFactoryBeanCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.event.EventListener;
import org.springframework.core.env.Environment;

/** The shop, plus the lines through which it reports to the launcher. */
public final class Node {

	static final String READY = "@ready ";

	static final String TAKES_TOKENS = "@takes-tokens";

	static final String RAN = "@ran ";

	public static void main(String[] args) {
		SpringApplication.from(ShopApplication::main).with(Node.class).run(args);
	}

	@EventListener
	void reportAddress(ApplicationReadyEvent event) {
		Environment environment = event.getApplicationContext().getEnvironment();
		if (environment.matchesProfiles("jwt")) {
			System.out.println(TAKES_TOKENS);
		}
		System.out.println(READY + environment.resolvePlaceholders("http://${server.address}:${local.server.port}"));
	}

	@Bean
	SchedulerFactoryBeanCustomizer reportRuns() {
		return (scheduler) -> scheduler.setGlobalJobListeners(new JobListenerSupport() {

			@Override
			public String getName() {
				return "launcher";
			}

			@Override
			public void jobWasExecuted(JobExecutionContext context, @Nullable JobExecutionException failure) {
				System.out.println(RAN + JobContext.of(context).job());
			}

		});
	}

}
