package dev.quartet.autoconfigure.observe;

import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

import com.zaxxer.hikari.HikariDataSource;
import dev.quartet.JobContext;
import dev.quartet.Jobs;
import dev.quartet.QuartzJob;
import dev.quartet.autoconfigure.TestApps;
import dev.quartet.spi.AttemptCounts;
import dev.quartet.spi.LocalNode;
import dev.quartet.testbed.FaultProxy;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.quartz.Job;
import org.quartz.JobBuilder;
import org.quartz.JobExecutionContext;
import org.quartz.Scheduler;
import org.quartz.SimpleScheduleBuilder;
import org.quartz.TriggerBuilder;

import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

@Tag("extended")
class MetricsTests {

	@RegisterExtension
	final TestApps apps = new TestApps();

	@Test
	void runsAreCountedUnderBoundedTagsAndTheLastSuccessOutlivesNodeAndHistory() throws Exception {
		ConfigurableApplicationContext app = apps.app(Work.class).start();
		MeterRegistry registry = app.getBean(MeterRegistry.class);
		Jobs jobs = app.getBean(Jobs.class);
		long before = System.currentTimeMillis();
		jobs.trigger("flaky").completion().join();
		for (int i = 0; i < 5; i++) {
			app.getBean(Scheduler.class)
				.addJob(JobBuilder.newJob(Plain.class).withIdentity("tenant-" + i).storeDurably().build(), false);
			jobs.trigger("tenant-" + i).completion().join();
		}
		jobs.cancel(jobs.schedule("never", Instant.now().plusSeconds(3_600)).id());

		await().untilAsserted(() -> {
			assertThat(runs(registry, "flaky", "succeeded")).isEqualTo(1);
			assertThat(runs(registry, "flaky", "failed")).isZero();
			assertThat(runs(registry, "echo", "cancelled")).isEqualTo(1);
			assertThat(runs(registry, "(dynamic)", "succeeded")).isEqualTo(5);
			assertThat(registry.get("quartet.retries").tag("job.name", "flaky").counter().count()).isEqualTo(1);
			assertThat(registry.get("quartet.lateness").tag("job.name", "flaky").timer().count()).isEqualTo(1);
			assertThat(registry.get("quartet.run")
				.tags("job.name", "flaky", "outcome", "failed", "error", "IllegalStateException")
				.timer()
				.count()).isEqualTo(1);
		});
		assertThat(registry.getMeters()).noneMatch((meter) -> meter.getId().toString().contains("tenant"));

		jobs.schedule("later", Instant.now().plusSeconds(3_600));
		app.close();
		apps.sql().update("DELETE FROM qrtz_history");
		ConfigurableApplicationContext idle = apps.app(Work.class).with("quartet.node.runs-jobs=false").start();
		idle.getBean(Jobs.class).schedule("overdue", Instant.now().minusSeconds(600));
		MeterRegistry gauges = idle.getBean(MeterRegistry.class);
		assertThat(gauges.get("quartet.last.success").tag("job.name", "flaky").timeGauge().value(TimeUnit.MILLISECONDS))
			.isGreaterThan(before - 60_000.0);
		assertThat(gauges.get("quartet.last.success").tag("job.name", "echo").timeGauge().value()).isZero();
		assertThat(gauges.get("quartet.backlog").gauge().value()).isEqualTo(1);
		assertThat(gauges.get("quartet.backlog.age").timeGauge().value(TimeUnit.MINUTES)).isGreaterThan(9);
		assertThat(gauges.get("quartet.nodes").gauge().value()).isEqualTo(1);
		assertThat(idle.getBean(LocalNode.class)
			.cluster()
			.activity(Instant.EPOCH)
			.stream()
			.reduce(AttemptCounts::plus)
			.orElseThrow()).extracting(AttemptCounts::succeeded, AttemptCounts::failed, AttemptCounts::started)
			.containsExactly(6L, 0L, 6L);
	}

	@Test
	@ExtendWith(OutputCaptureExtension.class)
	void skippedTimeIsCountedAndLogged(CapturedOutput output) throws Exception {
		ConfigurableApplicationContext app = apps.app(Work.class).start();
		MeterRegistry registry = app.getBean(MeterRegistry.class);
		assertThat(runs(registry, "flaky", "skipped")).isZero();

		app.getBean(Scheduler.class)
			.scheduleJob(TriggerBuilder.newTrigger()
				.forJob("flaky")
				.startAt(Date.from(Instant.now().minusSeconds(1_800)))
				.withSchedule(SimpleScheduleBuilder.repeatHourlyForever())
				.build());

		await().untilAsserted(() -> {
			assertThat(runs(registry, "flaky", "skipped")).isEqualTo(1);
			assertThat(output.getAll().lines()).filteredOn((line) -> line.contains("Job 'flaky' skipped its time"))
				.singleElement()
				.asString()
				.contains("WARN");
		});
	}

	@Test
	void scrapeDoesNotWaitForThePoolWhenAnOutageBegins() throws Exception {
		try (FaultProxy proxy = FaultProxy.start(apps.database())) {
			ConfigurableApplicationContext app = apps.withoutDatabase(Work.class)
				.with(proxy.database().properties())
				.with("quartet.cluster.grace=5m", "quartet.datasource.hikari.connection-timeout=300000")
				.start();
			Gauge nodes = app.getBean(MeterRegistry.class).get("quartet.nodes").gauge();
			HikariDataSource pool = app.getBean("quartetDataSource", HikariDataSource.class);

			proxy.cut();
			pool.getHikariPoolMXBean().softEvictConnections();
			try {
				assertThat(CompletableFuture.supplyAsync(nodes::value).get(20, TimeUnit.SECONDS)).isNaN();
			}
			finally {
				proxy.restore();
			}
			await().atMost(Duration.ofMinutes(1)).until(() -> nodes.value() == 1);
			app.close();
		}
	}

	private static double runs(MeterRegistry registry, String job, String outcome) {
		return registry.get("quartet.runs").tags("job.name", job, "outcome", outcome).counter().count();
	}

	static class Work {

		@QuartzJob(name = "flaky", retries = 1, backoff = "10ms")
		void flaky(JobContext context) {
			if (context.attempt() == 1) {
				throw new IllegalStateException("Expected");
			}
		}

		@QuartzJob(name = "echo")
		void echo(String text) {
		}

	}

	public static class Plain implements Job {

		@Override
		public void execute(JobExecutionContext context) {
		}

	}

}
