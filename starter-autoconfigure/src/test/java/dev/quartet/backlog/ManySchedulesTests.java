package dev.quartet.backlog;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

import com.zaxxer.hikari.HikariDataSource;
import dev.quartet.Schedule;
import dev.quartet.ScheduleRegistry;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.quartz.SchedulerException;

import org.springframework.context.ConfigurableApplicationContext;

import static org.assertj.core.api.Assertions.assertThat;

/** Schedules that are made at run time cost nothing until they are due. */
@Tag("extended")
class ManySchedulesTests {

	private static final Schedule YEARLY = Schedule.cron("0 7 1 1 *", "UTC");

	private static final int CHECK_INS = 20;

	@RegisterExtension
	final Node node = new Node();

	@ParameterizedTest
	@EnumSource
	void unchangedCallMakesOneReadAndTakesNoLock(Store store) {
		Meter meter = new Meter(store);
		node.start(meter.attachTo(store.app(node.apps)), 2);
		node.jobs.repeat("acme", new Work.A(1), YEARLY.jitter(Duration.ofMinutes(5)));
		meter.take();
		node.jobs.repeat("acme", new Work.A(1), YEARLY.jitter(Duration.ofMinutes(5)));
		assertThat(meter.take()).filteredOn((use) -> use.thread().equals(Thread.currentThread()))
			.map(Meter.Use::sql)
			.filteredOn((sql) -> sql.toUpperCase(Locale.ROOT).contains("QRTZ_"))
			.singleElement(InstanceOfAssertFactories.STRING)
			.startsWith("SELECT")
			.doesNotContain("UPDATE", "SHARE");
	}

	@ParameterizedTest
	@EnumSource
	void schedulesThatAreDueTogetherRunOnceEach(Store store) throws SchedulerException {
		node.start(store, 4, Node.STANDBY);
		node.jobs.repeat("first", new Work.Quick(0), YEARLY);
		node.sql().update("UPDATE QRTZ_TRIGGERS SET next_fire_time = ?", System.currentTimeMillis());
		copyFirst(node, 1, 999);
		node.scheduler.start();
		Node.patiently().until(() -> node.count("QRTZ_HISTORY") >= 1_000 && node.count("QRTZ_RUNS") == 0);
		assertThat(node.work.started("quick")).isEqualTo(1_000);
		assertThat(node.count("QRTZ_TRIGGERS WHERE next_fire_time > " + System.currentTimeMillis())).isEqualTo(1_000);
	}

	@ParameterizedTest
	@EnumSource(names = { "POSTGRESQL", "MARIADB" })
	@Tag("slow")
	void hundredThousandCostAStartingAndAnIdleNodeNoMoreStatementsThanTen(Store store) {
		node.start(store, 2, "quartet.node.runs-jobs=false");
		node.jobs.repeat("first", new Work.A(1), YEARLY);
		copyFirst(node, 1, 9);
		List<Meter.Use> ofTen = usesOfANewNode(store);
		copyFirst(node, 10, 99_999);
		List<Meter.Use> ofMany = usesOfANewNode(store);

		// The polls of a slower start add a few.
		assertThat(ofMany.size()).as("against %d", ofTen.size()).isLessThan(ofTen.size() * 3 / 2);
		assertThat(ofMany).map(Meter.Use::sql)
			.filteredOn((sql) -> sql.toUpperCase(Locale.ROOT).contains("QRTZ_TRIGGERS"))
			.isSubsetOf(ofTen.stream().map(Meter.Use::sql).toList());
		assertThat(node.jobs.schedules().list("c99997", 10)).map(ScheduleRegistry.Entry::id)
			.containsExactly("c99998", "c99999", "first");
	}

	/** Returns the statements from its start to its twentieth check-in. */
	private List<Meter.Use> usesOfANewNode(Store store) {
		Meter meter = new Meter(store);
		HikariDataSource pool = (HikariDataSource) node.dataSource;
		List<Meter.Use> uses = new ArrayList<>();
		ConfigurableApplicationContext idle = meter.attachTo(node.apps.withoutDatabase(Work.class))
			.with("spring.datasource.url=" + pool.getJdbcUrl(), "spring.datasource.username=" + pool.getUsername(),
					"spring.datasource.password=" + Objects.toString(pool.getPassword(), ""),
					"spring.quartz.properties.org.quartz.jobStore.clusterCheckinInterval=100")
			.start();
		Node.patiently().until(() -> {
			uses.addAll(meter.take());
			return uses.stream().filter((use) -> use.sql().contains("SET last_checkin_time")).count() >= CHECK_INS;
		});
		idle.close();
		return uses;
	}

	static void copyFirst(Node node, int from, int to) {
		String digits = IntStream.range(0, 10)
			.mapToObj((i) -> "SELECT " + i + " AS d")
			.collect(Collectors.joining(" UNION "));
		String copies = """
				, (SELECT a.d + 10 * b.d + 100 * c.d + 1000 * e.d + 10000 * f.d AS n
				   FROM (%1$s) a, (%1$s) b, (%1$s) c, (%1$s) e, (%1$s) f) numbers
				WHERE trigger_name = 'first' AND n BETWEEN %2$d AND %3$d""".formatted(digits, from, to);
		Map.of("QRTZ_TRIGGERS", """
				job_name, job_group, next_fire_time, prev_fire_time, priority, trigger_state, trigger_type,
				start_time, end_time, misfire_instr, job_data""", "QRTZ_CRON_TRIGGERS", "cron_expression, time_zone_id")
			.forEach((table, columns) -> node.sql()
				.update("INSERT INTO " + table + " (trigger_name, sched_name, trigger_group, " + columns
						+ ") SELECT concat('c', n), sched_name, trigger_group, " + columns + " FROM " + table
						+ copies));
	}

}
