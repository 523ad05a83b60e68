package dev.quartet.roll;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.LongStream;

import dev.quartet.testbed.Database;
import dev.quartet.testbed.JavaProcess;
import dev.quartet.testbed.TestMariaDb;
import dev.quartet.testbed.TestPostgres;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.quartz.impl.jdbcjobstore.PostgreSQLDelegate;
import org.quartz.impl.jdbcjobstore.StdJDBCDelegate;

import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/**
 * A rolling deploy from stock Quartz to Quartet and back. Each node is a process of the
 * same application with the same settings, and only its class path differs.
 */
@Tag("slow")
class RollTests {

	private static final Duration PATIENCE = Duration.ofMinutes(3);

	private static final long PERIOD = 2_000;

	private static final List<String> LIVE = List.of("simple", "cron", "with-calendar", "calendar-interval", "daily",
			"tally-cron", "tally-simple");

	/** Quartet's modules, as folders or jars, and what comes with them. */
	private static final String OF_QUARTET = "^classes$|^quartet-|flyway";

	private final List<JavaProcess> nodes = new ArrayList<>();

	@TempDir
	private Path commands;

	private List<String> properties;

	private long start;

	private String name;

	@AfterEach
	void stopNodes() {
		nodes.forEach(JavaProcess::close);
	}

	@Test
	@Execution(ExecutionMode.CONCURRENT)
	void rollOnPostgresLosesAndDoublesNothing() throws Exception {
		roll(TestPostgres.newDatabase(), "postgres", PostgreSQLDelegate.class);
	}

	@Test
	@Execution(ExecutionMode.CONCURRENT)
	void rollOnMariaDbLosesAndDoublesNothing() throws Exception {
		roll(TestMariaDb.newDatabase(), "mysql_innodb", StdJDBCDelegate.class);
	}

	private void roll(Database database, String script, Class<?> delegate) throws Exception {
		prepare(database, script, delegate);
		JavaProcess stock = startStock();
		awaitRunsUpToNow(LIVE);

		JavaProcess quartet = start(JavaProcess.of(RollApp.class), "Ready with StoredSchedule");
		quartet.awaitOutput("fires nothing until they have gone", PATIENCE);
		awaitRunsUpToNow(LIVE);
		assertThat(runsOn(quartet)).isEmpty();
		assertThat(stock.output()).doesNotContain(" ERROR ");

		stop(stock);
		quartet.awaitOutput("so this node takes over", PATIENCE);
		Files.createFile(commands.resolve("resume"));
		awaitRunsUpToNow(LIVE);
		awaitRunsUpToNow(List.of("custom"));
		Files.createFile(commands.resolve("pause"));
		quartet.awaitOutput("Paused", PATIENCE);

		// Under REPEATABLE READ, stock's start writes a calendar bean's triggers back
		// from an old snapshot. That doubles a time in any live cluster, even one of
		// stock nodes.
		properties.add("roll.stores-calendar=" + (delegate == PostgreSQLDelegate.class));
		JavaProcess returned = startStock();
		awaitRunsUpToNow(LIVE);
		stop(quartet);
		awaitRunsUpToNow(LIVE);
		assertThat(returned.output() + quartet.output()).doesNotContain(" ERROR ");
		stop(returned);

		for (JavaProcess node : nodes) {
			assertThat(runsOn(node)).map(Run::trigger).containsAll(LIVE);
		}
		checkRuns();
		JdbcTemplate sql = new JdbcTemplate(database.dataSource());
		// A stock node that stops keeps the trigger that it has acquired.
		assertThat(sql.queryForList(
				"SELECT trigger_name FROM QRTZ_TRIGGERS WHERE trigger_state IN ('WAITING', 'ACQUIRED')", String.class))
			.containsExactlyInAnyOrderElementsOf(LIVE);
		assertThat(
				sql.queryForList("SELECT trigger_name FROM QRTZ_TRIGGERS WHERE trigger_state = 'PAUSED'", String.class))
			.containsExactlyInAnyOrder("paused", "custom");
	}

	private void checkRuns() {
		assertThat(runsOf("paused")).isEmpty();
		for (String trigger : LIVE) {
			checkTimes(trigger);
		}
		checkTimes("custom");
		assertThat(runsOf("custom")).allMatch((run) -> run.count() == 1 + (run.scheduledAt() - start) / PERIOD);
		assertThat(runs()).allMatch((run) -> run.owner().equals(new RollApp.Owner(run.trigger()).toString()))
			.allMatch((run) -> run.isTally() || run.since().equals(RollApp.SINCE.toString()));

		List<Run> tallies = runs().stream().filter(Run::isTally).sorted(Comparator.comparingLong(Run::began)).toList();
		for (int i = 0; i < tallies.size(); i++) {
			assertThat(tallies.get(i).count()).as("the count that the job persists").isEqualTo(i + 1);
			assertThat(tallies.get(i).began()).isGreaterThanOrEqualTo((i > 0) ? tallies.get(i - 1).ended() : 0);
		}
	}

	private void checkTimes(String trigger) {
		List<Long> times = runsOf(trigger).stream().map(Run::scheduledAt).sorted().toList();
		assertThat(times).as(trigger)
			.isEqualTo(LongStream.range(0, times.size()).mapToObj((i) -> start + i * PERIOD).toList());
	}

	private void prepare(Database database, String script, Class<?> delegate) {
		ResourceDatabasePopulator tables = new ResourceDatabasePopulator(
				new ClassPathResource("tables_" + script + ".sql", delegate));
		tables.setCommentPrefixes("--", "#");
		tables.execute(database.dataSource());
		name = script;
		start = System.currentTimeMillis() / PERIOD * PERIOD;
		String quartz = "spring.quartz.properties.org.quartz.";
		properties = new ArrayList<>(List.of(database.properties()));
		properties
			.addAll(List.of("roll.start=" + start, "roll.commands=" + commands, "spring.quartz.job-store-type=jdbc",
					"spring.quartz.wait-for-jobs-to-complete-on-shutdown=true", quartz + "scheduler.instanceId=AUTO",
					quartz + "jobStore.isClustered=true", quartz + "jobStore.driverDelegateClass=" + delegate.getName(),
					quartz + "jobStore.clusterCheckinInterval=1000",
					quartz + "jobStore.misfireThreshold=" + PATIENCE.multipliedBy(2).toMillis()));
	}

	private JavaProcess startStock() {
		return start(JavaProcess.of(RollApp.class).without(OF_QUARTET),
				"Ready with LocalDataSourceJobStore and no Quartet");
	}

	private JavaProcess start(JavaProcess.Builder application, String ready) {
		JavaProcess node = application.lean()
			.properties(properties.toArray(String[]::new))
			.logFile(Path.of("target", "surefire-reports", "roll-" + name + "-" + (nodes.size() + 1) + ".log"))
			.start();
		nodes.add(node);
		node.awaitOutput(ready, PATIENCE);
		return node;
	}

	private static void stop(JavaProcess node) {
		node.terminate();
		node.awaitExit(PATIENCE);
	}

	private void awaitRunsUpToNow(List<String> triggers) {
		long now = System.currentTimeMillis();
		await().atMost(PATIENCE)
			.untilAsserted(() -> assertThat(runs()).filteredOn((run) -> run.scheduledAt() > now)
				.map(Run::trigger)
				.containsAll(triggers));
	}

	private List<Run> runsOf(String trigger) {
		return runs().stream().filter((run) -> run.trigger().equals(trigger)).toList();
	}

	private List<Run> runs() {
		return nodes.stream().flatMap((node) -> runsOn(node).stream()).toList();
	}

	private static List<Run> runsOn(JavaProcess node) {
		return node.output().lines().filter((line) -> line.startsWith(RollApp.RUN)).map(Run::parse).toList();
	}

	private record Run(String trigger, long scheduledAt, long began, long ended, int count, String since,
			String owner) {

		static Run parse(String line) {
			String[] fields = line.split("\t", -1);
			return new Run(fields[1], Long.parseLong(fields[2]), Long.parseLong(fields[3]), Long.parseLong(fields[4]),
					Integer.parseInt(fields[5]), fields[6], fields[7]);
		}

		boolean isTally() {
			return trigger.startsWith("tally");
		}

	}

}
