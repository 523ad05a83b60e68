package dev.quartet.internal.store;

import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

import dev.quartet.testbed.TestPostgres;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.quartz.JobDetail;
import org.quartz.Scheduler;
import org.quartz.Trigger;
import org.quartz.Trigger.TriggerState;
import org.quartz.TriggerKey;
import org.quartz.impl.matchers.GroupMatcher;
import org.quartz.spi.OperableTrigger;

import static dev.quartet.internal.store.Samples.everyType;
import static dev.quartet.internal.store.Samples.facts;
import static dev.quartet.internal.store.Samples.hourly;
import static dev.quartet.internal.store.Samples.job;
import static dev.quartet.internal.store.Samples.justNow;
import static dev.quartet.internal.store.Samples.once;
import static dev.quartet.internal.store.Samples.statefulJob;
import static dev.quartet.internal.store.Samples.timesOf;
import static dev.quartet.internal.store.Samples.tomorrow;
import static dev.quartet.internal.store.Samples.withoutOddSeconds;
import static dev.quartet.internal.store.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Stock Quartz and Quartet read and fire what the other has stored, on the tables of
 * either.
 */
class StockTablesTests {

	private static final Map<String, TestDatabase> databases = new HashMap<>();

	@BeforeAll
	static void createTables() throws Exception {
		databases.put("stock", Stock.newDatabase());
		databases.put("quartet", new TestDatabase(TestPostgres.newDatabase()));
		try (TestCluster migrating = new TestCluster(databases.get("quartet"))) {
			migrating.node();
		}
	}

	@AfterAll
	static void closeDatabases() {
		databases.values().forEach(TestDatabase::close);
	}

	@ParameterizedTest(name = "tables of {0}, stored by {1}, useProperties {2}")
	@CsvSource({ "stock, stock, false", "stock, quartet, false", "quartet, stock, false", "quartet, quartet, false",
			"stock, stock, true", "quartet, quartet, true" })
	void whatOneStoresTheOtherReadsAndFires(String tables, String writer, boolean useProperties) throws Exception {
		try (TestCluster cluster = new TestCluster(databases.get(tables))) {
			cluster.useProperties = useProperties;
			Scheduler stock = Stock.node(cluster);
			Scheduler quartet = cluster.node().scheduler();
			Scheduler storing = writer.equals("stock") ? stock : quartet;
			Scheduler claim = writer.equals("stock") ? quartet : stock;

			JobDetail job = statefulJob("report").getJobBuilder()
				.storeDurably(false)
				.withDescription("Monthly")
				.build();
			job.getJobDataMap().put("since", useProperties ? "2020 🎻" : LocalDate.of(2020, 2, 29));
			cluster.ledger().when(job, (context) -> context.getJobDetail().getJobDataMap().put("seen", "yes"));
			Date start = justNow();
			List<OperableTrigger> triggers = everyType(job, start, new Date(start.getTime() + 3_500)).subList(0,
					claim.equals(stock) ? 4 : 5);
			triggers.forEach((trigger) -> trigger.setCalendarName("even"));
			JobDetail bare = job("bare");
			Trigger paused = hourly("paused", "night", bare, start);
			storing.addCalendar("even", withoutOddSeconds(), false, false);
			storing.scheduleJob(job, Set.copyOf(triggers), false);
			storing.scheduleJob(bare, Set.of(paused, once("bare", bare)), false);
			storing.pauseTriggers(GroupMatcher.triggerGroupEquals("night"));

			assertThat(facts(claim.getJobDetail(job.getKey()))).isEqualTo(facts(job));
			for (Trigger trigger : triggers) {
				assertThat(facts(claim.getTrigger(trigger.getKey()))).isEqualTo(facts(trigger));
			}
			assertThat(claim.getPausedTriggerGroups()).containsExactly("night");

			claim.start();
			eventually().until(() -> cluster.rows("TRIGGERS") == 1 && cluster.rows("FIRED_TRIGGERS") == 0);
			for (OperableTrigger trigger : triggers) {
				assertThat(cluster.ledger().timesOf(trigger)).hasSize(2)
					.isEqualTo(timesOf(trigger, withoutOddSeconds()));
			}
			assertThat(cluster.ledger().entries()).hasSize(2 * triggers.size() + 1)
				.filteredOn((run) -> run.data().containsKey("seen"))
				.hasSize(2 * triggers.size() - 1);
			assertThat(storing.getJobKeys(GroupMatcher.anyJobGroup())).containsExactly(bare.getKey());
			assertThat(storing.getTriggerState(paused.getKey())).isEqualTo(TriggerState.PAUSED);
		}
	}

	/** Version 2.5.2 asks the wrong result set for the blob, whoever stored it. */
	@Test
	void stockCannotReadACustomTriggerSoTheBytesAreCompared() throws Exception {
		try (TestCluster cluster = new TestCluster(databases.get("stock"))) {
			JobDetail job = job("report");
			Trigger custom = everyType(job, tomorrow(), null).get(4);
			Scheduler stock = Stock.node(cluster);
			List<byte[]> stored = new ArrayList<>();
			for (Scheduler storing : List.of(stock, cluster.node().scheduler())) {
				storing.scheduleJob(job, custom);
				assertThatThrownBy(() -> stock.getTrigger(custom.getKey())).hasMessageContaining("BLOB_DATA");
				stored.add(cluster.database()
					.sql()
					.queryForObject("SELECT blob_data FROM QRTZ_BLOB_TRIGGERS WHERE sched_name = ?", byte[].class,
							cluster.name()));
				storing.clear();
			}
			assertThat(stored.get(1)).isEqualTo(stored.get(0));
		}
	}

	@Test
	void foreignKeysOfStockTablesAllowAChangeOfTypeAndEveryRemoval() throws Exception {
		try (TestCluster cluster = new TestCluster(databases.get("stock"))) {
			TestNode node = cluster.node();
			JobDetail job = job("report");
			node.scheduler().scheduleJob(job, once("same", job));
			for (OperableTrigger trigger : everyType(job, tomorrow(), null)) {
				trigger.setKey(new TriggerKey("same"));
				node.scheduler().rescheduleJob(trigger.getKey(), trigger);
			}
			assertThat(node.runs().cancel(node.engine().jobs().trigger("report").id())).isTrue();
			node.scheduler().scheduleJob(job, Set.copyOf(everyType(job, tomorrow(), null)), true);
			node.scheduler().clear();
			assertThat(cluster.rows("JOB_DETAILS")).isZero();
		}
	}

}
