package dev.quartet.autoconfigure.observe;

import java.time.Duration;
import java.util.List;
import java.util.UUID;

import dev.quartet.Jobs;
import dev.quartet.Outcome;
import dev.quartet.QuartzJob;
import dev.quartet.autoconfigure.TestApps;
import dev.quartet.internal.engine.Engine;
import dev.quartet.testbed.FaultProxy;
import io.micrometer.core.instrument.MeterRegistry;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.Status;
import org.springframework.context.ConfigurableApplicationContext;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

class HealthTests {

	@RegisterExtension
	final TestApps apps = new TestApps();

	@Test
	void failingJobsBadTriggersAndStockNodesAreOnlyDetails() {
		ConfigurableApplicationContext app = apps.app(Work.class).start();
		QuartetHealthIndicator indicator = app.getBean(QuartetHealthIndicator.class);
		assertThat(app.getBean(Jobs.class).trigger("failing").completion().join().outcome()).isEqualTo(Outcome.FAILED);
		assertThat(indicator.health().getDetails()).containsEntry("nodes", 1)
			.containsEntry("lateTriggers", 0)
			.containsEntry("errorTriggers", 0)
			.doesNotContainKey("heldByStockNodes");

		apps.sql()
			.update("INSERT INTO qrtz_scheduler_state VALUES ('quartzScheduler', 'old-1', ?, 600000)",
					System.currentTimeMillis());
		apps.sql().update("UPDATE qrtz_triggers SET trigger_state = 'ERROR' WHERE job_name = 'failing'");
		apps.sql().update("UPDATE qrtz_triggers SET next_fire_time = 1000 WHERE job_name = 'yearly'");
		Health health = indicator.health();
		assertThat(health.getStatus()).isEqualTo(Status.UP);
		assertThat(health.getDetails()).containsEntry("lateTriggers", 1)
			.containsEntry("errorTriggers", 1)
			.containsEntry("heldByStockNodes", List.of("old-1"));
	}

	@Test
	void aNodeOfTheFormerReleaseIsListedApartFromStockNodes() {
		QuartetHealthIndicator indicator = apps.app(Work.class).start().getBean(QuartetHealthIndicator.class);
		assertThat(indicator.health().getDetails()).doesNotContainKey("heldByOlderNodes");

		apps.sql()
			.update("""
					WITH joined AS (INSERT INTO qrtz_nodes VALUES ('quartzScheduler', 'old-1', ?, 0, 600000, 10, NULL))
					INSERT INTO qrtz_scheduler_state VALUES ('quartzScheduler', 'old-1', ?, 600000)""",
					UUID.randomUUID().toString(), System.currentTimeMillis());

		Health health = indicator.health();
		assertThat(health.getStatus()).isEqualTo(Status.UP);
		assertThat(health.getDetails()).containsEntry("heldByOlderNodes", List.of("old-1"))
			.doesNotContainKey("heldByStockNodes");
	}

	@Test
	void aNodeIsDownWhileItIsCutOffAndOnceItsLoopsHaveStopped() throws Exception {
		try (FaultProxy proxy = FaultProxy.start(apps.database())) {
			ConfigurableApplicationContext app = apps.withoutDatabase(Work.class)
				.with(proxy.database().properties())
				.with("quartet.cluster.grace=1s")
				.start();
			QuartetHealthIndicator indicator = app.getBean(QuartetHealthIndicator.class);
			Engine engine = app.getBean(Engine.class);
			proxy.cut();
			await().atMost(Duration.ofMinutes(1)).until(() -> !engine.node().status().member());
			assertThat(indicator.health().getStatus()).isEqualTo(Status.DOWN);
			assertThat(app.getBean(MeterRegistry.class).get("quartet.backlog").gauge().value()).isNaN();
			proxy.restore();
			await().atMost(Duration.ofMinutes(1)).until(() -> indicator.health().getStatus().equals(Status.UP));
			engine.loops().stop();
			assertThat(indicator.health().getStatus()).isEqualTo(Status.DOWN);
			assertThat(indicator.health().getDetails().get("stoppedLoops").toString()).contains("completions");
			app.close();
		}
	}

	static class Work {

		@QuartzJob(name = "failing", retries = 0, cron = "0 0 0 1 7 *")
		void failing() {
			throw new IllegalStateException("Expected");
		}

		@QuartzJob(name = "yearly", cron = "0 0 0 1 7 *")
		void yearly() {
		}

	}

}
