package dev.quartet.backlog;

import dev.quartet.RunOptions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.quartz.SchedulerException;

import static org.assertj.core.api.Assertions.assertThat;

/** Backlogs of equal priority share the threads. */
@Tag("extended")
class SharingTests {

	private static final int QUICK_RUNS = 20_000;

	@RegisterExtension
	final Node node = new Node();

	private final Work work = node.work;

	@Test
	void jobsGetEqualNumbersOfThreadsWhateverTheirAge() throws SchedulerException {
		node.start(Store.POSTGRESQL, 9, Node.STANDBY);
		node.enqueue(1_000, Work.A::new);
		node.enqueue(100, Work.B::new);
		node.enqueue(10, Work.C::new);

		node.scheduler.start();

		assertThat(node.awaitStarts(9)).containsExactlyInAnyOrder("a0", "a1", "a2", "b0", "b1", "b2", "c0", "c1", "c2");
		assertThat(node.startAfter("c0")).isEqualTo("c3");
		assertThat(node.startAfter("b0")).isEqualTo("b3");
	}

	@ParameterizedTest
	@EnumSource
	void slowJobGetsHalfOfTheThreadsThatAQuickOneHad(Store store) {
		node.start(store, 4);
		prefetchQuickRuns(4);

		node.enqueue(100, Work.A::new);
		node.awaitStarts(2);
		node.awaitMore("quick", 500);

		assertThat(work.starts()).hasSize(2);
		assertThat(work.started("quick")).isLessThan(QUICK_RUNS);
	}

	@Test
	void quickJobGetsManyRunsForEachOfASlowJobOnOneThread() {
		node.start(Store.H2, 1);
		work.endAll();
		prefetchQuickRuns(1);

		node.enqueue(1_000, Work.A::new);
		node.awaitStarts(1);
		int before = work.started("quick");
		node.awaitStarts(30);

		assertThat(work.started("quick")).isBetween(before + 60, QUICK_RUNS / 2);
	}

	@ParameterizedTest
	@ValueSource(ints = { 1, 2 })
	void moreJobsThanThreadsTakeTurns(int threads) {
		node.start(Store.H2, threads);
		work.endAll();
		node.enqueue(100, Work.A::new);
		node.enqueue(100, Work.B::new);
		node.enqueue(100, Work.C::new);

		assertEachStarts(5, 100, "a", "b", "c");
	}

	@ParameterizedTest
	@CsvSource({ "H2, 1", "MARIADB, 2", "POSTGRESQL, 20" })
	void queuedRunsStartBehindABacklogOfOneShotTriggers(Store store, int threads) throws SchedulerException {
		node.start(store, threads);
		node.scheduleOneShots(60 * threads);
		node.awaitStarts(threads);

		node.enqueue(60 * threads, Work.A::new);
		work.endAll();

		assertEachStarts(5 * threads, 60 * threads, "a", "shot");
	}

	@ParameterizedTest
	@CsvSource({ "POSTGRESQL, 1", "H2, 2", "MARIADB, 20" })
	void oneShotTriggersStartBehindABacklogOfQueuedRuns(Store store, int threads) throws SchedulerException {
		node.start(store, threads);
		node.enqueue(60 * threads, Work.A::new);
		node.awaitStarts(threads);

		node.scheduleOneShots(60 * threads);
		work.endAll();

		assertEachStarts(5 * threads, 60 * threads, "a", "shot");
	}

	@ParameterizedTest
	@ValueSource(ints = { 1, 4 })
	void prefetchedBacklogLetsEverythingElseIn(int threads) throws SchedulerException {
		node.start(Store.POSTGRESQL, threads);
		work.endAll();
		prefetchQuickRuns(threads);

		node.jobs.enqueue(new Work.A(0));
		node.awaitStarted("a", 1);
		node.jobs.enqueue(new Work.B(0), RunOptions.now().priority(9));
		node.awaitStarted("b", 1);
		node.scheduleOneShots(1);
		node.awaitStarted("shot", 1);
		node.schedulePlainCron();
		node.awaitStarted("plain", 2);

		assertThat(work.started("quick")).isLessThan(QUICK_RUNS);
	}

	@Test
	void prefetchedBacklogLeavesTheReserve() {
		node.start(Store.POSTGRESQL, 4, Node.FREQUENT_SCHEDULE);
		prefetchQuickRuns(4);

		// The job is known as quick, so these are prefetched too.
		node.enqueue(50, (i) -> new Work.Quick(Work.Quick.HELD), RunOptions.now().priority(9));
		node.awaitStarts(3);
		node.awaitMore("tick", 10);

		assertThat(work.starts()).hasSize(3);
	}

	/** Runs of 2 ms would fill a prefetch of 25 ms at twelve. */
	@Test
	void prefetchLastsForAsLongAsSlowClaimsTake() {
		node.start(Store.POSTGRESQL, 1);
		node.sql()
			.execute(
					"""
							CREATE FUNCTION slowly() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(0.2); RETURN NULL; END';
							CREATE TRIGGER slow_claims AFTER UPDATE ON QRTZ_RUNS EXECUTE FUNCTION slowly()""");
		node.enqueue(QUICK_RUNS, (i) -> new Work.Quick(2));
		Node.patiently()
			.until(() -> node.count(
					"(SELECT FROM QRTZ_RUNS WHERE state = 'RUNNING' GROUP BY claim_id HAVING count(*) > 12) claims") > 0);
	}

	/**
	 * Enqueues quick runs, and waits until the node has claimed more than it can start.
	 */
	private void prefetchQuickRuns(int threads) {
		node.enqueue(QUICK_RUNS, (i) -> new Work.Quick(2));
		Node.patiently()
			.until(() -> QUICK_RUNS - node.count("QRTZ_RUNS WHERE state = 'QUEUED' AND job_name = 'quick'") > work
				.started("quick") + threads);
	}

	/** Each job starts some runs before any has started its whole backlog. */
	private void assertEachStarts(int some, int backlog, String... jobs) {
		for (String job : jobs) {
			node.awaitStarted(job, some);
		}
		assertThat(jobs).allSatisfy((job) -> assertThat(work.started(job)).as(job).isLessThan(backlog));
	}

}
