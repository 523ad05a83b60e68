package dev.quartet.backlog;

import java.time.Duration;
import java.time.Instant;
import java.util.stream.IntStream;

import dev.quartet.RunOptions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.quartz.SchedulerException;

import static org.assertj.core.api.Assertions.assertThat;

/** Which queued run gets the next thread. */
class OrderTests {

	@RegisterExtension
	final Node node = new Node();

	private final Work work = node.work;

	@ParameterizedTest
	@EnumSource
	void priorityOutranksAgeWithinAndAcrossJobs(Store store) throws SchedulerException {
		node.start(store, 1, Node.STANDBY);
		node.jobs.enqueue(new Work.A(0), secondsAgo(50).priority(-1));
		node.jobs.enqueue(new Work.B(0), secondsAgo(40));
		node.jobs.enqueue(new Work.A(1), secondsAgo(30).priority(6));
		node.jobs.enqueue(new Work.B(1), secondsAgo(20).priority(7));
		node.jobs.enqueue(new Work.A(2), secondsAgo(10).priority(1_000));
		node.jobs.enqueue(new Work.C(0), RunOptions.after(Duration.ofHours(1)).priority(1_000));
		work.endAll();

		node.scheduler.start();

		assertThat(node.awaitStarts(5)).containsExactly("a2", "b1", "a1", "b0", "a0");
	}

	@ParameterizedTest
	@EnumSource
	void laneStartsItsOldestRunFirst(Store store) throws SchedulerException {
		node.start(store, 1, Node.STANDBY);
		node.enqueue(5, Work.A::new);
		node.jobs.enqueue(new Work.A(5), secondsAgo(10));
		node.jobs.enqueue(new Work.A(6), secondsAgo(20));
		node.scheduler.start();
		node.awaitStarts(1);
		assertThat(node.startAfter("a6")).isEqualTo("a5");

		// It lies before the place where the last claim ended.
		node.jobs.enqueue(new Work.A(7), secondsAgo(30));
		work.endAll();

		assertThat(node.awaitStarts(8)).containsExactly("a6", "a5", "a7", "a0", "a1", "a2", "a3", "a4");
	}

	@ParameterizedTest
	@EnumSource
	void anotherJobOrAHigherPriorityGetsTheNextFreeThread(Store store) {
		node.start(store, 4);
		node.enqueue(5_000, Work.A::new, secondsAgo(600));
		node.awaitStarts(4);

		node.jobs.enqueue(new Work.B(0));
		assertThat(node.startAfter("a0")).isEqualTo("b0");

		node.jobs.enqueue(new Work.C(0));
		node.jobs.enqueue(new Work.A(-1), RunOptions.now().priority(9));
		assertThat(node.startAfter("a1")).isEqualTo("a-1");
		assertThat(node.startAfter("a2")).isEqualTo("c0");
		assertThat(node.startAfter("b0")).isEqualTo("a4");
	}

	@ParameterizedTest
	@EnumSource
	void claimThatLargePayloadsCutShortLetsNoLowerPriorityIn(Store store) throws SchedulerException {
		node.start(store, 16, Node.STANDBY);
		node.enqueue(16, Work.A::new);
		String text = "x".repeat(900_000);
		node.enqueue(16, (i) -> new Work.Large(i, text), RunOptions.now().priority(9));

		node.scheduler.start();

		assertThat(node.awaitStarts(16)).allMatch((run) -> run.startsWith("large"));
	}

	/** MariaDB scans the lanes as H2 does, and would take a minute. */
	@ParameterizedTest
	@EnumSource(names = { "POSTGRESQL", "H2" })
	@Tag("slow")
	void thousandsOfLanesHideNoNewJobAndDrain(Store store) throws SchedulerException {
		Meter meter = new Meter(store);
		node.start(meter.attachTo(store.app(node.apps)).with(Node.STANDBY), 4);
		node.scheduler.pauseJob(Node.keyOf("quick"));
		IntStream.rangeClosed(-1_000, 1_000)
			.forEach((priority) -> node.jobs.enqueue(new Work.Quick(0), RunOptions.now().priority(priority)));
		work.endAll();
		node.scheduler.start();
		Node.patiently().until(() -> {
			node.jobs.enqueue(new Work.A(0)).completion().join();
			return meter.hasSeen(Meter.LANE_SCANS);
		});

		node.jobs.enqueue(new Work.B(0));
		node.awaitStarted("b", 1);

		node.scheduler.resumeJob(Node.keyOf("quick"));
		Node.patiently().pollInterval(Duration.ofMillis(200)).until(() -> node.count("QRTZ_RUNS") == 0);
		assertThat(work.started("quick")).isEqualTo(2_001);
	}

	private static RunOptions secondsAgo(int seconds) {
		return RunOptions.at(Instant.now().minusSeconds(seconds));
	}

}
