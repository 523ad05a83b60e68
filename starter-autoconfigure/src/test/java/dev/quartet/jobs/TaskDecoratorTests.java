package dev.quartet.jobs;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;

import dev.quartet.Attempt;
import dev.quartet.Outcome;
import dev.quartet.autoconfigure.TestApps;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.MDC;

import org.springframework.boot.quartz.autoconfigure.SchedulerFactoryBeanCustomizer;
import org.springframework.boot.task.ThreadPoolTaskSchedulerCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.core.task.TaskDecorator;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.annotation.SchedulingConfigurer;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.concurrent.DelegatingSecurityContextExecutor;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.core.context.SecurityContextImpl;

import static dev.quartet.jobs.Support.patiently;
import static org.assertj.core.api.Assertions.assertThat;

class TaskDecoratorTests {

	private static final ThreadLocal<String> TENANT = new ThreadLocal<>();

	private static final String CLUSTERED = "quartet.scheduled.clustered=true";

	@RegisterExtension
	final TestApps apps = new TestApps();

	private final AtomicReference<TaskDecorator> decorator = new AtomicReference<>((task) -> task);

	private final Events events = new Events(new CopyOnWriteArrayList<>());

	@Test
	void decoratorClearsTheApplicationsOwnThreadLocal() {
		Scripts scripts = start();
		decorator.set((task) -> () -> {
			try {
				MDC.clear();
				task.run();
			}
			finally {
				TENANT.remove();
			}
		});
		scripts.attempt(() -> {
			TENANT.set("acme");
			return null;
		});
		assertThat(scripts.text(() -> MDC.get("job") + " for " + TENANT.get())).isEqualTo("script for null");
	}

	@Test
	void attemptEndsAndRunsAtMostOnceWhateverADecoratorDoes() {
		Scripts scripts = start();
		AtomicInteger calls = new AtomicInteger();
		List<Runnable> kept = new CopyOnWriteArrayList<>();
		List<TaskDecorator> broken = List.of((task) -> {
			throw new AssertionError("no request");
		}, (task) -> null, (task) -> () -> kept.add(task), (task) -> () -> CompletableFuture.runAsync(task).join());
		for (TaskDecorator one : broken) {
			decorator.set(one);
			Attempt attempt = scripts.attempt(calls::incrementAndGet);
			assertThat(attempt.outcome()).isEqualTo(Outcome.FAILED);
			assertThat(attempt.error()).contains("TaskDecorator");
		}
		decorator.set((task) -> kept.get(0));
		assertThat(scripts.attempt(calls::incrementAndGet).outcome()).isEqualTo(Outcome.FAILED);
		assertThat(calls).hasValue(0);

		decorator.set((task) -> () -> {
			task.run();
			task.run();
		});
		assertThat(scripts.attempt(calls::incrementAndGet).outcome()).isEqualTo(Outcome.SUCCEEDED);
		assertThat(calls).hasValue(1);
	}

	@Test
	void securityContextOfTheApplicationsExecutorReachesEveryRunUnchanged() {
		Scripts scripts = apps.withoutDatabase(Scripts.class, AsSystem.class)
			.with(Support.MEMORY)
			.start()
			.getBean(Scripts.class);
		scripts.attempt(() -> {
			SecurityContextHolder.getContext().setAuthentication(new TestingAuthenticationToken("ann", ""));
			return null;
		});
		assertThat(scripts.text(() -> SecurityContextHolder.getContext().getAuthentication().getName()))
			.isEqualTo("system");
	}

	@ParameterizedTest
	@ValueSource(classes = { Customized.class, Configured.class })
	void scheduledMethodGetsTheDecoratorsAndErrorHandlerOfItsScheduler(Class<?> configuration) {
		apps.withoutDatabase(Failing.class, configuration)
			.withBean("events", events)
			.with(Support.MEMORY, CLUSTERED)
			.start();
		patiently().atMost(Duration.ofSeconds(15))
			.untilAsserted(() -> assertThat(events.all()).containsExactly("decorated", "called", "handled broken"));
	}

	private Scripts start() {
		return apps.withoutDatabase(Scripts.class)
			.withBean("decorator", (TaskDecorator) (task) -> decorator.get().decorate(task))
			.with(Support.MEMORY, Support.THREADS + 1)
			.start()
			.getBean(Scripts.class);
	}

	record Events(List<String> all) {

		Runnable decorate(Runnable task) {
			return () -> {
				all.add("decorated");
				task.run();
			};
		}

		void handle(Throwable failure) {
			all.add("handled " + failure.getMessage());
		}

	}

	@EnableScheduling
	static class Failing {

		private final Events events;

		Failing(Events events) {
			this.events = events;
		}

		@Scheduled(fixedRateString = "1h")
		void hourly() {
			events.all().add("called");
			throw new IllegalStateException("broken");
		}

	}

	static class Customized {

		@Bean
		TaskDecorator noting(Events events) {
			return events::decorate;
		}

		@Bean
		TaskDecorator second() {
			return (task) -> task;
		}

		@Bean(defaultCandidate = false)
		TaskDecorator onlyForRequests() {
			return (task) -> {
				throw new IllegalStateException("no request");
			};
		}

		@Bean
		ThreadPoolTaskSchedulerCustomizer handler(Events events) {
			return (scheduler) -> scheduler.setErrorHandler(events::handle);
		}

	}

	static class Configured {

		@Bean
		SchedulingConfigurer configurer(Events events) {
			return (registrar) -> {
				ThreadPoolTaskScheduler scheduler = new ThreadPoolTaskScheduler();
				scheduler.setTaskDecorator(events::decorate);
				scheduler.setErrorHandler(events::handle);
				scheduler.initialize();
				registrar.setScheduler(scheduler);
			};
		}

	}

	static class AsSystem {

		@Bean
		SchedulerFactoryBeanCustomizer executor() {
			return (scheduler) -> scheduler
				.setTaskExecutor(new DelegatingSecurityContextExecutor(new SimpleAsyncTaskExecutor(),
						new SecurityContextImpl(new TestingAuthenticationToken("system", ""))));
		}

	}

}
