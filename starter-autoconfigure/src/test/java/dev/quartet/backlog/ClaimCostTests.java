package dev.quartet.backlog;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;

import dev.quartet.Run;
import dev.quartet.RunFilter;
import dev.quartet.RunHandle;
import dev.quartet.RunOptions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.quartz.SchedulerException;

import static org.assertj.core.api.Assertions.assertThat;

/** What a statement reads does not grow with the runs that it has no use for. */
@Tag("extended")
class ClaimCostTests {

	/** Reading so many runs takes at least 250 buffers. */
	private static final int BACKLOG = 20_000;

	private static final int DRAINED = 200_000;

	private static final int FEW_READS = 100;

	@RegisterExtension
	final Node node = new Node();

	private Meter meter;

	@ParameterizedTest
	@EnumSource
	void backlogsThatCannotStartCostNothing(Store store) throws SchedulerException {
		start(store, 2, Node.STANDBY, "quartet.node.only-jobs=a,b,alone,large");
		RunOptions older = RunOptions.at(Instant.now().minusSeconds(60));
		node.enqueue(BACKLOG, Work.Alone::new, older);
		node.enqueue(BACKLOG, Work.C::new, older);
		node.enqueue(BACKLOG, Work.A::new, older);
		node.enqueue(BACKLOG, Work.B::new, RunOptions.after(Duration.ofHours(1)));
		meter.measureReads();
		node.scheduler.pauseJob(Node.keyOf("a"));
		assertThat(meter.take()).as("the pause")
			.filteredOn((use) -> use.thread().equals(Thread.currentThread()))
			.noneMatch((use) -> use.reads() > FEW_READS || use.sql().matches("(?is).*UPDATE \\S*QRTZ_RUNS.*"));
		node.scheduler.start();
		node.awaitStarts(1);

		for (int i = 0; i < 10; i++) {
			node.work.end("b" + i);
			node.jobs.enqueue(new Work.B(i));
			node.awaitStarted("b", i + 1);
		}

		assertThat(node.work.starts()).hasSize(11).startsWith("alone0");
		assertFewReads(Meter.Use::looksForWork);
	}

	@ParameterizedTest
	@EnumSource
	void runOfANoOverlapJobCostsTheSameInALongQueue(Store store) throws SchedulerException {
		start(store, 4, Node.STANDBY);
		node.enqueue(BACKLOG, (i) -> new Work.Alone(i + 1));
		meter.measureReads();

		node.scheduler.start();
		node.awaitStarted("alone", 50);

		assertFewReads((use) -> use.looksForWork() || use.isOn("quartet-completions"));
	}

	@Test
	void postgresFindsTheRunOfAKeyWithoutReadingTheQueue() {
		start(Store.POSTGRESQL, 1, Node.STANDBY);
		String keyed = node.jobs.enqueue(new Work.B(0), "key").id();
		node.enqueue(BACKLOG, Work.A::new);
		meter.take();
		meter.measureReads();

		assertThat(node.jobs.findAll(RunFilter.all().key("key").pageSize(1)).runs()).extracting(Run::id)
			.containsExactly(keyed);

		assertFewReads((use) -> use.thread().equals(Thread.currentThread()));
	}

	/** H2 keeps no dead rows in its indexes. */
	@ParameterizedTest
	@EnumSource(names = { "POSTGRESQL", "MARIADB" })
	@Tag("slow")
	void dispatcherDoesNotStepOverTheRunsThatAnOpenTransactionKeeps(Store store)
			throws SchedulerException, SQLException {
		start(store, 1, Node.STANDBY);
		node.enqueue(DRAINED, Work.A::new, RunOptions.at(Instant.now().minusSeconds(60)));
		try (Connection open = node.dataSource.getConnection(); Statement statement = open.createStatement()) {
			open.setAutoCommit(false);
			open.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
			statement.execute("SELECT count(*) FROM QRTZ_RUNS");
			node.sql().update("DELETE FROM QRTZ_RUNS");
			node.work.endAll();
			node.scheduler.start();
			Node.patiently().until(() -> {
				node.jobs.enqueue(new Work.A(0)).completion().join();
				return meter.hasSeen(Meter.LANE_SCANS);
			});
			meter.take();
			meter.measurePages();

			node.enqueue(10, Work.A::new).get(9).completion().join();
			for (int i = 0; i < 5; i++) {
				node.jobs.enqueue(new Work.A(i)).completion().join();
			}
		}

		// MariaDB counts the pages of all sessions together, so take the least of each.
		Map<String, Long> pages = meter.take()
			.stream()
			.filter((use) -> use.isOn(Meter.DISPATCHER) && use.reads() > 0)
			.collect(Collectors.toMap(Meter.Use::sql, Meter.Use::reads,
					(store == Store.MARIADB) ? Math::min : Math::max));

		assertThat(pages).isNotEmpty().allSatisfy((sql, read) -> assertThat(read).as(sql).isLessThan(FEW_READS));
	}

	/** Only the first batch of each later pass reads those rows again. */
	@Test
	void pruningDoesNotStepOverTheHistoryThatAnOpenTransactionKeeps() throws SQLException {
		start(Store.POSTGRESQL, 1, "quartet.history.keep-successes=1s");
		meter.measureEntries("QRTZ_HISTORY", "idx_qrtz_h_by_time");
		try (Connection open = node.dataSource.getConnection(); Statement statement = open.createStatement()) {
			open.setAutoCommit(false);
			statement.execute("SELECT txid_current()");
			// The lock keeps the pruner from reading the rows before they are committed.
			node.sql()
				.execute(
						"""
								DO $$ BEGIN
								  LOCK TABLE QRTZ_HISTORY;
								  INSERT INTO QRTZ_HISTORY (run_id, attempt, is_last, sched_name, job_group, job_name, scheduled_at, ended_at, outcome)
								  SELECT gen_random_uuid(), 1, TRUE, sched_name, 'DEFAULT', 'a', n, n, 'SUCCEEDED'
								  FROM QRTZ_NODES, generate_series(1, 22000) n;
								END $$""");
			Node.patiently().until(() -> node.count("QRTZ_HISTORY") == 0);
		}

		assertThat(meter.take().stream().filter((use) -> use.isOn("quartet-history") && use.reads() > 0).limit(5))
			.hasSize(5)
			.allSatisfy((use) -> assertThat(use.reads()).isLessThan(6_000));
	}

	@Test
	@Tag("slow")
	void endOfAClaimReadsOnlyItsOwnPartOfRunsThatAreDueTogether() throws SchedulerException {
		start(Store.POSTGRESQL, 10, Node.STANDBY);
		node.sql().execute("ALTER TABLE qrtz_runs SET (autovacuum_enabled = false)");
		node.enqueue(DRAINED / 2, (i) -> new Work.Quick(0));
		meter.measurePages();
		node.scheduler.start();
		node.awaitStarted("quick", DRAINED / 2);

		assertThat(meter.take()).filteredOn((use) -> use.sql().contains("claim_id = ANY"))
			.isNotEmpty()
			.allSatisfy((use) -> assertThat(use.reads()).isLessThan(5 * FEW_READS));
	}

	@Test
	void postgresKeepsToItsIndexesWhenTheTableWasAnalysedEmpty() throws SchedulerException {
		start(Store.POSTGRESQL, 1);
		node.work.endAll();
		node.sql().execute("ALTER TABLE qrtz_runs SET (autovacuum_enabled = false)");
		node.sql().execute("VACUUM ANALYZE qrtz_runs");
		// The driver and the server keep a plan after ten executions.
		useEveryStatement(15);
		node.scheduler.pauseJob(Node.keyOf("a"));
		node.enqueue(BACKLOG, Work.A::new);
		meter.take();
		meter.measureReads();

		useEveryStatement(5);

		assertFewReads((use) -> true);
	}

	private void useEveryStatement(int times) {
		for (int i = 0; i < times; i++) {
			RunHandle later = node.jobs.enqueue(new Work.A(i), RunOptions.after(Duration.ofHours(1)).key("key"));
			assertThat(node.jobs.enqueue(new Work.A(i), "key").id()).isEqualTo(later.id());
			assertThat(node.jobs.find(later.id())).isPresent();
			assertThat(node.jobs.cancel(later.id())).isTrue();
			node.jobs.enqueue(new Work.Quick(0)).completion().join();
			node.jobs.enqueue(new Work.Alone(1), "key").completion().join();
		}
	}

	private void start(Store store, int threads, String... properties) {
		meter = new Meter(store);
		node.start(meter.attachTo(store.app(node.apps)).with(properties), threads);
	}

	private void assertFewReads(Predicate<Meter.Use> which) {
		Meter.Use dearest = meter.take()
			.stream()
			.filter(which)
			.max(Comparator.comparing(Meter.Use::reads))
			.orElseThrow();

		assertThat(dearest.reads()).as("%d reads by %s", dearest.reads(), dearest.sql())
			.isBetween(1L, (long) FEW_READS);
	}

}
