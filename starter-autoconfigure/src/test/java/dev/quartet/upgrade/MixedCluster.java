package dev.quartet.upgrade;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;
import java.util.stream.Collectors;

import dev.quartet.Attempt;
import dev.quartet.Jobs;
import dev.quartet.Outcome;
import dev.quartet.Run;
import dev.quartet.testbed.Database;
import dev.quartet.testbed.JavaProcess;
import dev.quartet.testbed.ReleasedBuild;
import dev.quartet.upgrade.Journal.Event;
import dev.quartet.upgrade.Journal.Kind;
import org.awaitility.core.ConditionFactory;

import org.springframework.jdbc.core.JdbcTemplate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/**
 * Nodes of the release, as processes, and of this build, in this JVM, on one database.
 */
final class MixedCluster implements AutoCloseable {

	private static final Duration PATIENCE = Duration.ofSeconds(90);

	final Journal journal = new Journal();

	private final List<OldNode> oldNodes = new ArrayList<>();

	private final List<ShopNode> newNodes = new ArrayList<>();

	private final Database database;

	MixedCluster(Database database) {
		this.database = database;
	}

	static ConditionFactory eventually() {
		return await().atMost(PATIENCE).pollDelay(Duration.ZERO).pollInterval(Duration.ofMillis(50));
	}

	static Run awaitEnd(Jobs jobs, String runId) {
		return eventually().until(() -> jobs.find(runId).orElseThrow(), (run) -> run.state() == Run.State.FINISHED);
	}

	/** Starts a process, and returns without waiting for its node. */
	OldNode launchOld(String name) {
		OldNode node = new OldNode(name);
		oldNodes.add(node);
		return node;
	}

	ShopNode startNew(String name) {
		ShopNode node = ShopNode.start(journal, properties(name));
		newNodes.add(node);
		return node;
	}

	JdbcTemplate sql() {
		return new JdbcTemplate(database.dataSource());
	}

	int count(String from) {
		return sql().queryForObject("SELECT count(*) FROM " + from, Integer.class);
	}

	/** Waits until a run's job has been called this often, and returns that call. */
	Event awaitCall(String runId, int number) {
		return eventually().until(() -> journal.calls(runId), (calls) -> calls.size() >= number).get(number - 1);
	}

	/** Waits until a run that one node enqueues from now on has started on the other. */
	void awaitTraffic(String from, String on) {
		int seen = journal.all(Kind.ENQUEUED).size();
		eventually().until(() -> journal.all(Kind.ENQUEUED)
			.stream()
			.skip(seen)
			.filter((run) -> run.node().startsWith(from) && !run.text().startsWith("key"))
			.flatMap((run) -> journal.calls(run.runId()).stream())
			.anyMatch((call) -> call.node().startsWith(on)));
	}

	/** Waits for the next scheduled time that starts on a node of this name. */
	void awaitTick(String on) {
		long now = System.currentTimeMillis();
		eventually().until(() -> journal.all(Kind.BEGAN)
			.stream()
			.anyMatch((call) -> call.job().equals("tick") && call.at() > now && call.node().startsWith(on)));
	}

	/**
	 * Waits for the runs of the traffic, and checks that none was lost or doubled and
	 * that none overlapped that must not.
	 * @param victim the node that was killed or evicted, whose attempts may be abandoned
	 */
	void assertTrafficWasServed(Jobs jobs, String victim) {
		Map<String, String> payloads = journal.all(Kind.ENQUEUED)
			.stream()
			.collect(Collectors.toMap(Event::runId, Event::text, (first, same) -> first));
		assertThat(payloads).isNotEmpty();
		payloads.forEach((runId, payload) -> {
			List<Attempt> attempts = awaitEnd(jobs, runId).attempts();
			Attempt last = attempts.get(attempts.size() - 1);
			assertThat(last.outcome()).as("run %s", runId).isEqualTo(Outcome.SUCCEEDED);
			assertThat(attempts.subList(0, attempts.size() - 1))
				.allMatch((attempt) -> attempt.outcome() == Outcome.ABANDONED && victim.equals(attempt.node()));
			awaitCall(runId, 1);
			assertThat(journal.calls(runId)).allMatch((call) -> call.text().equals(payload))
				.map(Event::attempt)
				.doesNotHaveDuplicates()
				.allMatch((number) -> number <= last.number());
		});
		assertThat(journal.all(Kind.REFUSED)).allMatch((call) -> call.node().equals(victim));
		assertNoOverlap(victim, (call) -> call.job().equals("transfer"));
		payloads.values()
			.stream()
			.filter((text) -> text.startsWith("key"))
			.distinct()
			.forEach((key) -> assertNoOverlap(victim, (call) -> call.text().equals(key)));
		assertEachTimeStartedOneRun();
	}

	private void assertNoOverlap(String victim, Predicate<Event> which) {
		Map<String, Long> ends = journal.all(Kind.ENDED)
			.stream()
			.collect(Collectors.toMap(MixedCluster::attemptOf, Event::at));
		List<Event> calls = journal.all(Kind.BEGAN)
			.stream()
			.filter(which)
			.filter((call) -> !call.node().equals(victim) || !wasAbandoned(call))
			.sorted(Comparator.comparingLong(Event::at))
			.toList();
		assertThat(calls).hasSizeGreaterThan(1);
		for (int i = 1; i < calls.size(); i++) {
			assertThat(ends.get(attemptOf(calls.get(i - 1))))
				.as("the end of %s, before %s", calls.get(i - 1), calls.get(i))
				.isLessThanOrEqualTo(calls.get(i).at());
		}
	}

	private void assertEachTimeStartedOneRun() {
		List<Long> times = sql().queryForList(
				"SELECT scheduled_at FROM QRTZ_HISTORY WHERE job_name = 'tick' AND outcome = 'SUCCEEDED' ORDER BY 1",
				Long.class);
		assertThat(times).hasSizeGreaterThan(1);
		for (int i = 1; i < times.size(); i++) {
			assertThat(times.get(i)).as("the times %s", times).isEqualTo(times.get(i - 1) + 1_000);
		}
	}

	private boolean wasAbandoned(Event call) {
		return count("QRTZ_HISTORY WHERE outcome = 'ABANDONED' AND run_id = '%s' AND attempt = %d"
			.formatted(call.runId(), call.attempt())) > 0;
	}

	private static String attemptOf(Event event) {
		return event.runId() + " " + event.attempt();
	}

	private List<String> properties(String name) {
		List<String> properties = new ArrayList<>(List.of(database.properties()));
		properties.addAll(List.of(Shop.NODE + "=" + name, "quartet.cluster.grace=3s", "shop.tick=* * * * * ?"));
		return properties;
	}

	@Override
	public void close() throws InterruptedException {
		oldNodes.forEach((node) -> node.process.close());
		for (ShopNode node : newNodes) {
			node.close();
		}
	}

	/** A {@link ShopNode} of the release. */
	final class OldNode {

		final String name;

		final JavaProcess process;

		private final Queue<String> replies = new ConcurrentLinkedQueue<>();

		private OldNode(String name) {
			this.name = name;
			this.process = ReleasedBuild.process(ShopNode.class)
				.args(properties(name).toArray(String[]::new))
				.logFile(Path.of("target", "surefire-reports", database.name() + "-" + name + ".log"))
				.onLine(this::read)
				.start();
		}

		OldNode ready() {
			process.awaitOutput(ShopNode.READY, PATIENCE);
			return this;
		}

		/** Sends a command and returns its reply. An enqueued run's text is its key. */
		String ask(String... words) {
			process.send(String.join("\t", words));
			return eventually().failFast("The process has ended", () -> !process.isAlive())
				.until(replies::poll, Objects::nonNull);
		}

		void stop() {
			process.send("stop");
			assertThat(process.awaitExit(PATIENCE)).isZero();
		}

		void assertRefused(String reason) {
			assertThat(process.awaitExit(PATIENCE)).isNotZero();
			assertThat(process.output()).contains(reason);
		}

		private void read(String line) {
			if (line.startsWith(Event.PREFIX)) {
				journal.write(Event.parse(line));
			}
			else if (line.startsWith(ShopNode.REPLY)) {
				replies.add(line.substring(ShopNode.REPLY.length()));
			}
		}

	}

}
