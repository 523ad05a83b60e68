package dev.quartet.backlog;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

import dev.quartet.RunHandle;
import dev.quartet.RunOptions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.quartz.SchedulerException;

import static org.assertj.core.api.Assertions.assertThat;

/** A node that has nothing to start costs next to nothing. */
@Tag("extended")
class IdleTests {

	private static final String QUICK_CHECK_INS = "spring.quartz.properties.org.quartz.jobStore.clusterCheckinInterval=100";

	private static final int ENQUEUES = 16;

	@RegisterExtension
	final Node node = new Node();

	private Meter meter;

	@ParameterizedTest
	@EnumSource
	void lockedRunHoldsUpNeitherItsLaneNorTheDispatcher(Store store) throws SchedulerException, SQLException {
		start(store, 2, Node.STANDBY);
		node.work.endAll();
		String first = node.enqueue(4, Work.A::new).get(0).id();
		try (Connection other = node.dataSource.getConnection();
				PreparedStatement lock = other
					.prepareStatement("SELECT 1 FROM QRTZ_RUNS WHERE run_id = '" + first + "' FOR UPDATE")) {
			other.setAutoCommit(false);
			lock.execute();
			node.scheduler.start();

			assertThat(node.awaitStarts(3)).containsExactlyInAnyOrder("a1", "a2", "a3");
			assertDispatcherRests();
			node.jobs.enqueue(new Work.A(4));
			assertThat(node.awaitStarts(4)).endsWith("a4");
			other.rollback();
		}
		assertThat(node.awaitStarts(5)).endsWith("a0");
	}

	@ParameterizedTest
	@EnumSource
	void dispatcherRestsWhileNoRunCanStart(Store store) throws SchedulerException {
		start(store, 4, "quartet.node.only-jobs=a,b,alone");
		assertDispatcherRests();

		node.scheduler.pauseJob(Node.keyOf("a"));
		node.enqueue(10, Work.A::new);
		node.enqueue(10, Work.B::new, RunOptions.after(Duration.ofHours(1)));
		node.enqueue(10, Work.C::new);
		node.enqueue(10, Work.Alone::new);
		node.awaitStarts(1);

		assertDispatcherRests();
	}

	@ParameterizedTest
	@ValueSource(strings = { "-", "0 0 0 29 2 ?" })
	void dispatcherRestsWhileBacklogsWaitForAThread(String cron) throws SchedulerException {
		start(Store.POSTGRESQL, 4, "quartet.jobs.tick.cron=" + cron);
		node.enqueue(100, Work.A::new);
		node.awaitStarts(3);
		node.scheduleOneShots(100);

		assertDispatcherRests();
	}

	@Test
	@Tag("slow")
	void idleNodesMakeFewStatementsForEachEnqueueAndFewerAsNodesAreAdded() {
		node.start(Store.POSTGRESQL, 4, "quartet.node.runs-jobs=false");
		Map<String, Meter> workers = new HashMap<>();

		// A cold or busy machine only adds statements, so a round may be repeated.
		growTo(2, workers);
		double ofTwo = Node.patiently().until(() -> statementsOfAnIdleNode(workers), (each) -> each <= 2);
		growTo(4, workers);
		double ofFour = Node.patiently().until(() -> statementsOfAnIdleNode(workers), (each) -> each <= 2);
		growTo(8, workers);
		double ofEight = Node.patiently().until(() -> statementsOfAnIdleNode(workers), (each) -> each < 1);

		assertThat(ofEight).as("against %s of two nodes and %s of four", ofTwo, ofFour).isPositive().isLessThan(1);
	}

	private void growTo(int size, Map<String, Meter> workers) {
		while (workers.size() < size) {
			addWorker(workers);
		}
		// After two check-ins, a node has acted on the new members.
		workers.values().forEach(Meter::take);
		workers.values().forEach((worker) -> awaitCheckIns(worker, 2));
	}

	private void addWorker(Map<String, Meter> workers) {
		String id = "worker-" + workers.size();
		Meter worker = new Meter(Store.POSTGRESQL);
		worker.attachTo(node.apps.app(Work.class))
			.with("spring.quartz.properties.org.quartz.scheduler.instanceId=" + id)
			.start();
		workers.put(id, worker);
	}

	/** Each run is enqueued when the last has ended. A node is idle unless it gets it. */
	private double statementsOfAnIdleNode(Map<String, Meter> workers) {
		workers.values().forEach(Meter::take);
		long statements = 0;
		for (int i = 0; i < ENQUEUES; i++) {
			RunHandle run = node.jobs.enqueue(new Work.Quick(50));
			run.completion().join();
			String busy = node.jobs.find(run.id()).orElseThrow().attempts().get(0).node();
			for (Map.Entry<String, Meter> worker : workers.entrySet()) {
				long looks = worker.getValue().take().stream().filter(Meter.Use::looksForWork).count();
				statements += worker.getKey().equals(busy) ? 0 : looks;
			}
		}
		return (double) statements / ENQUEUES / (workers.size() - 1);
	}

	private void start(Store store, int threads, String... properties) {
		meter = new Meter(store);
		node.start(meter.attachTo(store.app(node.apps)).with(QUICK_CHECK_INS).with(properties), threads);
	}

	/**
	 * Watches for ten check-ins, in which a loop would use a second of processor time.
	 */
	private void assertDispatcherRests() {
		Thread dispatcher = Thread.getAllStackTraces()
			.keySet()
			.stream()
			.filter((thread) -> thread.getName().equals(Meter.DISPATCHER))
			.max(Comparator.comparing(Thread::getId))
			.orElseThrow();
		ThreadMXBean threads = ManagementFactory.getThreadMXBean();
		awaitCheckIns(meter, 3);
		meter.take();
		long before = threads.getThreadCpuTime(dispatcher.getId());

		List<Meter.Use> uses = awaitCheckIns(meter, 10);

		assertThat(Duration.ofNanos(threads.getThreadCpuTime(dispatcher.getId()) - before))
			.isLessThan(Duration.ofMillis(200));
		assertThat(uses.stream().filter(Meter.Use::looksForWork).count()).isLessThan(250);
	}

	/** Returns the statements that were made until then. */
	private static List<Meter.Use> awaitCheckIns(Meter meter, int count) {
		List<Meter.Use> uses = new ArrayList<>();
		Node.patiently().until(() -> {
			uses.addAll(meter.take());
			return uses.stream()
				.filter((use) -> use.isOn("quartet-check-in") && use.sql().contains("SET last_checkin_time"))
				.count() >= count;
		});
		return uses;
	}

}
