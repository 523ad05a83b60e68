package dev.quartet.backlog;

import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

import dev.quartet.Jobs;
import dev.quartet.RunResult;
import dev.quartet.internal.dispatch.ClaimSlots;
import dev.quartet.internal.jdbc.BorrowedConnection;
import dev.quartet.internal.jdbc.Connections;
import dev.quartet.internal.jdbc.Database;
import dev.quartet.internal.jdbc.Timeouts;
import dev.quartet.internal.run.Lane;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.quartz.SchedulerException;
import org.quartz.Trigger;

import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.test.util.ReflectionTestUtils;

import static org.assertj.core.api.Assertions.assertThat;

/** What keeps a large cluster's claims and notifications few costs no promise. */
@Tag("extended")
class ManyNodesTests {

	private static final String NO_POLLS = "quartet.cluster.poll-interval=10m";

	private static final int LARGE_CLAIM = 500;

	@RegisterExtension
	final Node node = new Node();

	@Test
	void jobThatWaitsForItsSlotsKeepsItsShareOfThreads() throws SQLException, SchedulerException {
		startWithFourPeers();
		node.enqueue(10, Work.A::new);
		node.enqueue(10, Work.B::new);

		whileSlotsAreTaken("a", () -> {
			node.scheduler.start();
			node.awaitStarted("b", 2);
		});

		assertThat(node.awaitStarts(4)).containsExactlyInAnyOrder("a0", "a1", "b0", "b1");
	}

	@Test
	void limitedJobNeedsNoSlotAndHoldsBackNoLowerPriority() throws SQLException, SchedulerException {
		startWithFourPeers("quartet.jobs.a.concurrency=1", "quartet.jobs.a.priority=5", "quartet.jobs.b.priority=1");
		node.enqueue(10, Work.A::new);
		node.enqueue(10, Work.B::new);

		whileSlotsAreTaken("a", () -> {
			node.scheduler.start();
			assertThat(node.awaitStarts(4)).containsExactlyInAnyOrder("a0", "b0", "b1", "b2");
		});
	}

	/** A node sends its finishes unasked for its first ten seconds. */
	@Test
	@Tag("slow")
	void callerOnAnotherNodeHearsOfALateFinishWithoutAPoll() {
		node.start(Store.POSTGRESQL, 2, NO_POLLS);
		Jobs caller = startPeer(NO_POLLS, "quartet.node.runs-jobs=false").getBean(Jobs.class);
		CompletableFuture<RunResult> completion = caller.enqueue(new Work.A(0)).completion();
		node.awaitStarts(1);
		Awaitility.await()
			.during(Duration.ofSeconds(11))
			.atMost(Duration.ofMinutes(1))
			.until(() -> !completion.isDone());

		node.work.endAll();

		assertThat(completion).succeedsWithin(Duration.ofSeconds(30));
	}

	/** With more than four nodes, even a small claim needs a slot. */
	private void startWithFourPeers(String... properties) {
		for (int i = 0; i < 4; i++) {
			startPeer(
					Stream.concat(Stream.of("quartet.node.only-jobs=c"), Stream.of(properties)).toArray(String[]::new));
		}
		node.start(Store.POSTGRESQL.app(node.apps).with(Node.STANDBY).with(properties), 4);
	}

	private ConfigurableApplicationContext startPeer(String... properties) {
		return Store.POSTGRESQL.app(node.apps).withBean("work", node.work).with(properties).start();
	}

	/** Takes the slots of the job's lane for the next two minutes. */
	private void whileSlotsAreTaken(String job, Step step) throws SQLException, SchedulerException {
		Database database = new Database(new Connections(node.dataSource, 10, null), node.scheduler.getSchedulerName(),
				"QRTZ_");
		AtomicLong time = new AtomicLong(System.currentTimeMillis());
		ClaimSlots slots = new ClaimSlots(database, () -> time.getAndAdd(1_000), () -> 5);
		try (BorrowedConnection open = database.borrow(Timeouts.SHORT, false, 0)) {
			for (int second = 0; second < 120; second++) {
				assertThat(ReflectionTestUtils.<Boolean>invokeMethod(slots, "take", open.session(),
						new Lane(Node.keyOf(job), Trigger.DEFAULT_PRIORITY), LARGE_CLAIM))
					.isTrue();
			}
			step.run();
		}
	}

	private interface Step {

		void run() throws SchedulerException;

	}

}
