package dev.quartet.jobs;

import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;

import dev.quartet.Jobs;
import dev.quartet.QuartzJob;
import dev.quartet.autoconfigure.TestApps;
import dev.quartet.testbed.JavaProcess;
import dev.quartet.testbed.Jdks;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.context.annotation.Bean;

import static dev.quartet.jobs.Support.patiently;
import static org.assertj.core.api.Assertions.assertThat;

@Tag("slow")
class VirtualThreadTests {

	private static final int THREADS = 2_000;

	private static final int RUNS = THREADS + 200;

	@RegisterExtension
	final TestApps apps = new TestApps();

	@Test
	void asManyJobsAsThreadCountSleepAtOnceOnTheDefaultPool() {
		try (JavaProcess node = Support.process(Sleepers.class)
			.javaHome(Jdks.require(21))
			.properties(apps.database().properties())
			.properties("spring.threads.virtual.enabled=true", Support.THREADS + THREADS)
			.start()) {
			node.awaitOutput("All are asleep", Support.PATIENCE);
			assertThat(Support.count(apps.sql(), "pg_stat_activity WHERE datname = current_database()")).isLessThan(30);
			patiently().until(() -> Support.count(apps.sql(), "qrtz_history WHERE outcome = 'SUCCEEDED'") == RUNS);
			Map<String, Object> seen = apps.sql()
				.queryForMap(
						"""
								SELECT max((result::json ->> 'asleep')::int) AS asleep, bool_and((result::json ->> 'virtual')::bool) AS virtual,
								       max((result::json ->> 'platformThreads')::int) AS platform FROM qrtz_history""");
			assertThat(seen).containsEntry("asleep", THREADS).containsEntry("virtual", true);
			assertThat((int) seen.get("platform")).isLessThan(200);
		}
	}

	@Test
	void virtualThreadsInheritNothingFromTheThreadThatStartedTheApplication() {
		try (JavaProcess node = Support.process(Inheriting.class)
			.javaHome(Jdks.require(21))
			.properties(Support.MEMORY, "spring.threads.virtual.enabled=true", "spring.main.keep-alive=true")
			.properties(apps.database().properties())
			.start()) {
			node.awaitOutput("The job inherited null", Duration.ofSeconds(40));
		}
	}

	static class Inheriting {

		private static final InheritableThreadLocal<String> INHERITED = new InheritableThreadLocal<>();

		/** Runs before the scheduler's own thread is created. */
		@Bean
		static BeanFactoryPostProcessor setOnMainThread() {
			return (beans) -> INHERITED.set("a value");
		}

		@QuartzJob(every = "1h")
		void print() {
			System.out.println("The job inherited " + INHERITED.get());
		}

	}

	static class Sleepers {

		private final AtomicInteger asleep = new AtomicInteger();

		private final CountDownLatch everyone = new CountDownLatch(THREADS);

		Sleepers(Jobs jobs) {
			jobs.enqueueAll(Collections.nCopies(RUNS, new Work.Nap()));
		}

		@QuartzJob(retries = 0)
		Seen sleep(Work.Nap nap) throws InterruptedException {
			int together = asleep.incrementAndGet();
			if (together == THREADS) {
				System.out.println("All are asleep");
			}
			everyone.countDown();
			everyone.await();
			// Long enough for a run beyond the bound to join in.
			Thread.sleep(500);
			asleep.decrementAndGet();
			return new Seen(together, Thread.currentThread().toString().startsWith("VirtualThread"),
					ManagementFactory.getThreadMXBean().getThreadCount());
		}

	}

	record Seen(int asleep, boolean virtual, int platformThreads) {
	}

}
