package dev.quartet.shards;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

import dev.quartet.Jobs;
import dev.quartet.Outcome;
import dev.quartet.RunHandle;
import dev.quartet.autoconfigure.TestApps;
import dev.quartet.testbed.Database;
import dev.quartet.testbed.JavaProcess;
import dev.quartet.testbed.TestMariaDb;
import dev.quartet.testbed.TestPostgres;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.quartz.Scheduler;
import org.quartz.SchedulerException;

import org.springframework.boot.context.event.ApplicationStartedEvent;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.jdbc.core.JdbcTemplate;

import static dev.quartet.shards.Work.patiently;
import static dev.quartet.shards.Work.resultOf;
import static org.assertj.core.api.Assertions.assertThat;

/** Shards with several nodes, and through deploys. */
@Tag("extended")
class ShardsAcrossNodesTests {

	private static final String ONE_THREAD = "spring.quartz.properties.org.quartz.threadPool.threadCount=1";

	@RegisterExtension
	final TestApps apps = new TestApps();

	private final List<Node> nodes = new ArrayList<>();

	private Database database;

	@AfterEach
	void endAllRuns() {
		nodes.forEach((node) -> node.work().open());
	}

	@ParameterizedTest
	@ValueSource(strings = { "postgres", "mariadb" })
	void numberedShardsSpreadAndThoseOfANodeThatLeavesRunElsewhere(String server) {
		use(server);
		for (String id : List.of("a", "b", "c")) {
			start(id, "quartet.jobs.four.shards=16").work().close();
		}
		RunHandle parent = nodes.get(0).jobs().trigger("four");
		patiently().until(() -> shardsOf(nodes).size() == 16);
		assertThat(shardsOf(nodes)).doesNotHaveDuplicates();
		assertThat(nodes).allSatisfy((node) -> assertThat(node.work().starts).hasSizeBetween(4, 6));
		nodes.get(2).app().close();
		endAllRuns();
		assertThat(resultOf(parent).outcome()).isEqualTo(Outcome.SUCCEEDED);
		assertThat(shardsOf(nodes.subList(0, 2))).hasSize(16).doesNotHaveDuplicates();
	}

	@ParameterizedTest
	@ValueSource(strings = { "postgres", "mariadb" })
	void nodesRunsOnceOnEachNodeThatServesTheJobAndRetriesThere(String server) throws SchedulerException {
		use(server);
		Node a = start("a");
		Node b = start("b");
		Node c = start("c", "quartet.node.only-jobs=probe");
		start("d", "quartet.node.runs-jobs=false");
		start("e", "quartet.jobs.everywhere.enabled=false");
		Node late = start("f", "spring.quartz.auto-startup=false");
		b.work().fails = (run) -> run.attempt() == 1;
		assertThat(resultOf(c.jobs().trigger("everywhere")).outcome()).isEqualTo(Outcome.SUCCEEDED);
		assertThat(a.work().shards()).containsExactly("0/2");
		assertThat(b.work().shards()).containsExactly("1/2", "1/2");
		assertThat(shardsOf(nodes)).hasSize(3);
		late.app().getBean(Scheduler.class).start();
		assertThat(resultOf(c.jobs().trigger("everywhere")).outcome()).isEqualTo(Outcome.SUCCEEDED);
		assertThat(late.work().shards()).containsExactly("2/3");
	}

	@Test
	void delayedRetriesStayOnTheirNodes() {
		use("postgres");
		for (String id : List.of("a", "b")) {
			start(id, "quartet.jobs.everywhere.retries=3", "quartet.jobs.everywhere.backoff=300ms",
					"quartet.jobs.everywhere.max-backoff=300ms")
				.work().fails = (run) -> !run.isLastAttempt();
		}
		assertThat(resultOf(nodes.get(0).jobs().trigger("everywhere")).outcome()).isEqualTo(Outcome.SUCCEEDED);
		assertThat(nodes.get(0).work().shards()).hasSize(4).containsOnly("0/2");
		assertThat(nodes.get(1).work().shards()).hasSize(4).containsOnly("1/2");
	}

	@Test
	@Tag("slow")
	void nodeTakesMoreThanItsShareWhenTheOthersStayBusy() {
		use("postgres");
		Node busy = startBusy("busy");
		Node free = start("free", "quartet.jobs.export.enabled=false");
		free.work().close();
		RunHandle parent = free.jobs().trigger("four");
		free.work().awaitStarts(4);
		free.work().open();
		assertThat(resultOf(parent).outcome()).isEqualTo(Outcome.SUCCEEDED);
		assertThat(busy.work().starts).hasSize(1);
	}

	@ParameterizedTest
	@ValueSource(strings = { "leaves", "stands by" })
	void queuedShardWaitsForItsNodeAndFailsWhenThatGoes(String how) throws SchedulerException {
		use("postgres");
		Node busy = startBusy("busy");
		Node free = start("free", "quartet.jobs.export.enabled=false");
		RunHandle parent = free.jobs().trigger("everywhere");
		free.work().awaitStarts(1);
		resultOf(free.jobs().trigger("probe"));
		assertThat(free.jobs().find(parent.id()).orElseThrow().outcome()).isEmpty();
		if (how.equals("leaves")) {
			busy.app().close();
		}
		else {
			busy.app().getBean(Scheduler.class).standby();
		}
		assertThat(resultOf(parent).error()).contains("1 of 2 shards did not succeed: 0", "'busy' has gone");
		assertThat(free.work().shards()).containsExactly("1/2");
		assertThat(resultOf(free.jobs().trigger("everywhere")).outcome()).isEqualTo(Outcome.SUCCEEDED);
		assertThat(free.work().shards()).containsExactly("1/2", "0/1");
	}

	@Test
	@Tag("slow")
	void killedNodesNumberedShardsRunElsewhereAndItsOwnShardFails() {
		use("postgres");
		Node survivor = start("a");
		survivor.work().close();
		RunHandle numbered;
		RunHandle byNode;
		try (JavaProcess doomed = process("b").start()) {
			doomed.awaitOutput("Node is ready", Duration.ofMinutes(2));
			numbered = survivor.jobs().trigger("four");
			byNode = survivor.jobs().trigger("everywhere");
			patiently().until(() -> count("QRTZ_RUNS WHERE instance_name = 'b' AND parent_id IS NOT NULL") == 3);
			doomed.kill();
		}
		survivor.work().open();
		assertThat(resultOf(numbered).outcome()).isEqualTo(Outcome.SUCCEEDED);
		assertThat(resultOf(byNode).error()).contains("'b' has gone");
		assertThat(survivor.work().shards()).containsExactlyInAnyOrder("0/2", "0/4", "1/4", "2/4", "3/4");
	}

	@Test
	@Tag("slow")
	void oneShotProcessWaitsForTheShardsAndThenDoesAllTheWorkItself() {
		use("postgres");
		Node node = start("a");
		node.work().close();
		RunHandle parent = node.jobs().trigger("four");
		node.work().awaitStarts(4);
		try (JavaProcess process = process("once").properties("quartet.run=four").start()) {
			process.awaitOutput("Run of job four is queued", Duration.ofMinutes(2));
			node.work().open();
			assertThat(process.awaitExit(Duration.ofMinutes(1))).isZero();
			assertThat(process.output()).contains("Shards: [0/1]");
		}
		assertThat(count(
				"QRTZ_HISTORY WHERE instance_name <> 'a' AND started_at >= (SELECT ended_at FROM QRTZ_HISTORY WHERE run_id = '"
						+ parent.id() + "')"))
			.isOne();
		assertThat(resultOf(node.jobs().trigger("four")).outcome()).isEqualTo(Outcome.SUCCEEDED);
	}

	@ParameterizedTest
	@CsvSource({ "3, 3", "-, 1", "nodes, 1" })
	void runKeepsItsShardsThroughADeployThatChangesThem(String shards, int count) {
		use("postgres");
		Node old = start("old");
		old.work().close();
		RunHandle parent = old.jobs().trigger("four");
		old.work().awaitStarts(4);
		RunHandle next = old.jobs().trigger("four");
		old.app().close();
		Node node = start("new", "quartet.jobs.four.shards=" + shards);
		patiently().until(() -> node.jobs().find(next.id()).orElseThrow().outcome().isPresent());
		assertThat(node.jobs().find(parent.id()).orElseThrow().outcome()).contains(Outcome.SUCCEEDED);
		assertThat(node.work().shards().subList(0, 4)).containsExactlyInAnyOrder("0/4", "1/4", "2/4", "3/4");
		assertThat(node.work().shards().subList(4, node.work().starts.size())).hasSize(count)
			.allMatch((shard) -> shard.endsWith("/" + count));
	}

	@Test
	void deployThatAddsShardsSplitsOnlyNewRuns() {
		use("postgres");
		Node old = start("old", "quartet.jobs.four.shards=-", "quartet.node.runs-jobs=false");
		old.jobs().trigger("four");
		old.app().close();
		Node node = start("new");
		node.work().awaitStarts(1);
		node.work().close();
		node.jobs().trigger("four");
		node.work().awaitStarts(5);
		assertThat(node.work().shards()).containsExactlyInAnyOrder("0/1", "0/4", "1/4", "2/4", "3/4");
	}

	@Test
	void lastSuccessIsThatOfTheWhole() {
		use("postgres");
		Node node = start("a");
		node.work().fails = (run) -> run.shard().index() == 0;
		assertThat(resultOf(node.jobs().trigger("four")).outcome()).isEqualTo(Outcome.FAILED);
		assertThat(resultOf(node.jobs().enqueue(new Work.Posting("x", "a"))).outcome()).isEqualTo(Outcome.FAILED);
		node.work().fails = (run) -> false;
		resultOf(node.jobs().enqueue(new Work.Export("a")));
		patiently().until(() -> count("QRTZ_LAST_SUCCESSES WHERE job_name = 'export'") == 1);
		assertThat(count("QRTZ_LAST_SUCCESSES WHERE job_name IN ('four', 'ordered')")).isZero();
	}

	private void use(String server) {
		database = server.equals("postgres") ? TestPostgres.newDatabase() : TestMariaDb.newDatabase();
	}

	private Node start(String id, String... properties) {
		Work work = new Work();
		ConfigurableApplicationContext app = apps.withoutDatabase()
			.withBean("work", work)
			.with(settingsOf(id))
			.with(properties)
			.start();
		Node node = new Node(app, app.getBean(Jobs.class), work);
		nodes.add(node);
		return node;
	}

	/** Starts a node whose only thread is taken. */
	private Node startBusy(String id) {
		Node node = start(id, ONE_THREAD, "quartet.jobs.export.shards=-");
		node.work().close();
		node.jobs().enqueue(new Work.Export("long"));
		node.work().awaitStarts(1);
		return node;
	}

	private JavaProcess.Builder process(String id) {
		return JavaProcess.of(Application.class).properties(settingsOf(id));
	}

	private String[] settingsOf(String id) {
		return Stream.concat(Stream.of(database.properties()),
				Stream.of("spring.quartz.properties.org.quartz.scheduler.instanceId=" + id,
						"spring.quartz.wait-for-jobs-to-complete-on-shutdown=false"))
			.toArray(String[]::new);
	}

	private int count(String from) {
		return new JdbcTemplate(database.dataSource()).queryForObject("SELECT count(*) FROM " + from, Integer.class);
	}

	private static List<String> shardsOf(List<Node> some) {
		return some.stream().flatMap((node) -> node.work().shards().stream()).toList();
	}

	private record Node(ConfigurableApplicationContext app, Jobs jobs, Work work) {
	}

	/** A node whose shards never end, unless it is there for one run. */
	static class Application {

		public static void main(String[] args) {
			Work work = new Work();
			TestApps.App app = new TestApps().withoutDatabase()
				.withBean("work", work)
				.with(Stream.of(args).map((arg) -> arg.substring(2)).toArray(String[]::new));
			app.customized((builder) -> builder.listeners((event) -> {
				if (event instanceof ApplicationStartedEvent started
						&& !started.getApplicationContext().getEnvironment().containsProperty("quartet.run")) {
					work.close();
				}
				if (event instanceof ContextClosedEvent) {
					System.out.println("Shards: " + work.shards());
				}
			})).start();
			System.out.println("Node is ready");
		}

	}

}
