package dev.quartet.dashboard;

import java.time.Instant;
import java.util.Date;
import java.util.List;

import dev.quartet.Jobs;
import dev.quartet.QuartzJob;
import dev.quartet.testbed.Database;
import dev.quartet.testbed.TestPostgres;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.quartz.Scheduler;
import org.quartz.TriggerBuilder;

import org.springframework.boot.WebApplicationType;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.util.StringUtils;

import static dev.quartet.dashboard.ApiContract.await;
import static dev.quartet.dashboard.ApiContract.plain;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * The reasons for not starting that concern the whole cluster, and so need one of their
 * own.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class HoldTests {

	private final Database database = TestPostgres.newDatabase();

	private final JdbcTemplate sql = new JdbcTemplate(database.dataSource());

	@AutoClose
	private final Site site = Site.secured(with("spring.quartz.properties.org.quartz.threadPool.threadCount=1",
			"spring.quartz.properties.org.quartz.jobStore.clusterCheckinInterval=100"));

	private final Client operator = site.operator();

	private final Scheduler scheduler = site.bean(Scheduler.class);

	@Test
	void anOverdueJobIsLateAndSaysWhetherEveryThreadIsBusy() throws Exception {
		Jobs jobs = site.bean(Jobs.class);
		String export = jobs.trigger("export").id();
		await().until(() -> jobs.find(export).orElseThrow().progress() != null);
		scheduler.scheduleJob(plain("overdue", null),
				TriggerBuilder.newTrigger().startAt(Date.from(Instant.now().minusSeconds(20))).build());
		assertThat(holds("overdue")).singleElement().asString().startsWith("LATE").contains("every thread");

		scheduler.standby();
		try {
			jobs.cancel(export);
			await().untilAsserted(() -> assertThat(holds("overdue")).singleElement()
				.asString()
				.startsWith("LATE")
				.contains("standby"));
		}
		finally {
			scheduler.start();
		}
		await().until(() -> holds("overdue").isEmpty());
	}

	@Test
	void aJobOrScheduleThatLeftWithItsNodeIsOrphaned() {
		ConfigurableApplicationContext former = new SpringApplicationBuilder(Shop.class, Retired.class)
			.web(WebApplicationType.NONE)
			.registerShutdownHook(false)
			.properties(with("quartet.jobs.export.cron=0 0 3 1 1 *"))
			.run();
		try (former) {
			assertThat(holds("retired")).isEmpty();
			assertThat(holds("export")).isEmpty();
		}
		await().untilAsserted(() -> {
			assertThat(holds("retired")).contains("ORPHANED: No live node declares this job any more.");
			assertThat(holds("export")).singleElement().asString().startsWith("ORPHANED").contains("its schedule");
		});
	}

	@Test
	void aNodeOfStockQuartzHoldsEveryJobUntilItIsGone() {
		sql.update(
				"INSERT INTO qrtz_scheduler_state SELECT sched_name, 'stock', last_checkin_time, 3600000 FROM qrtz_scheduler_state LIMIT 1");
		try {
			assertThat(holds("ship")).singleElement().asString().startsWith("STOCK_NODES");
		}
		finally {
			sql.update("DELETE FROM qrtz_scheduler_state WHERE instance_name = 'stock'");
		}
		assertThat(holds("ship")).isEmpty();
	}

	private List<String> holds(String job) {
		return operator.read("/jobs/" + job)
			.get("holds")
			.valueStream()
			.map((hold) -> hold.get("kind").asString() + ": " + hold.get("message").asString())
			.toList();
	}

	private String[] with(String... properties) {
		return StringUtils.concatenateStringArrays(database.properties(), properties);
	}

	static class Retired {

		@QuartzJob(name = "retired")
		void retired() {
		}

	}

}
