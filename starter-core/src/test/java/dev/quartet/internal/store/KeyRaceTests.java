package dev.quartet.internal.store;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import dev.quartet.internal.jdbc.SqlErrors;
import dev.quartet.internal.jdbc.SqlWork;
import dev.quartet.internal.jdbc.Timeouts;
import dev.quartet.internal.run.HistoryEntry;
import dev.quartet.internal.store.RunKeyRepository.RunKey;
import dev.quartet.testbed.Database;
import dev.quartet.testbed.TestMariaDb;
import dev.quartet.testbed.TestPostgres;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.quartz.JobDetail;
import org.quartz.JobExecutionException;
import org.quartz.Scheduler;
import org.quartz.SchedulerException;
import org.quartz.impl.calendar.BaseCalendar;

import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.annotation.Isolation;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.util.function.ThrowingConsumer;

import static dev.quartet.internal.store.LockCases.enqueue;
import static dev.quartet.internal.store.LockCases.run;
import static dev.quartet.internal.store.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Many callers on a few keys, while two nodes run what they enqueue. Each caller has its
 * own seed.
 */
@Tag("extended")
class KeyRaceTests {

	private static final int CALLERS = 8;

	private static final int CALLS = Integer.getInteger("quartet.test.calls", 40);

	private final List<String> accepted = new CopyOnWriteArrayList<>();

	@AutoClose
	private TestDatabase database;

	private TestCluster cluster;

	private List<TestNode> nodes;

	private JobDetail job;

	@AfterEach
	void closeCluster() throws SchedulerException {
		cluster.close();
	}

	@ParameterizedTest
	@CsvSource({ "MARIADB, REPEATABLE_READ", "MARIADB, READ_COMMITTED", "MARIADB_WITH_MYSQL_DRIVER, REPEATABLE_READ",
			"POSTGRES, READ_COMMITTED", "H2, READ_COMMITTED" })
	void callerWithOneKeyLosesNoDeadlock(Server server, Isolation isolation) throws Exception {
		start(server);

		race((node, random) -> inTransaction(isolation, (status) -> {
			// Takes the snapshot, and later keeps the transaction open for a round trip.
			cluster.rows("RUN_KEYS");
			String id = node.enqueueUnique(run(job), "key-" + random.nextInt(3));
			cluster.rows("RUN_KEYS");
			if (random.nextInt(3) == 0) {
				status.setRollbackOnly();
			}
			else {
				accepted.add(id);
			}
		}));

		assertEveryRunEnds();
		assertThat(cluster.ledger().entries()).hasSameSizeAs(Set.copyOf(accepted));
	}

	@ParameterizedTest
	@EnumSource(names = { "POSTGRES", "MARIADB" })
	void callersWhoShareACommitGetOneRunForEachKey(Server server) throws Exception {
		start(server);
		nodes.get(0).scheduler().pauseAll();
		Map<String, Set<String>> runsByKey = new ConcurrentHashMap<>();

		race((node, random) -> {
			String key = "key-" + random.nextInt(2 * CALLS);
			String id = node.enqueueUnique(run(job), key);
			runsByKey.computeIfAbsent(key, (absent) -> ConcurrentHashMap.newKeySet()).add(id);
		});

		assertThat(cluster.rows("RUNS")).isEqualTo(cluster.rows("RUN_KEYS")).isEqualTo(runsByKey.size());
		runsByKey.forEach((key, ids) -> assertThat(ids).containsExactlyElementsOf(
				database.sql().queryForList("SELECT run_id FROM QRTZ_RUNS WHERE unique_key = ?", String.class, key)));
	}

	/** A shared statement that waited would hold up the calls for other keys. */
	@Test
	void callForAKeyOfAnOpenTransactionWaitsAlone() throws Exception {
		start(Server.POSTGRES);
		TestNode node = nodes.get(0);
		node.scheduler().pauseAll();
		FutureTask<String> caller = new FutureTask<>(() -> node.enqueueUnique(run(job), "key"));

		try (OpenTransaction open = new OpenTransaction(cluster)) {
			String holder = open.get(() -> node.enqueueUnique(run(job), "key"));
			new Thread(caller).start();
			eventually().until(() -> database.sql().queryForObject("""
					SELECT count(*) = 1 FROM pg_stat_activity WHERE datname = current_database()
					  AND wait_event_type = 'Lock' AND query ILIKE 'INSERT INTO %RUN_KEYS%'""", Boolean.class));
			open.commit();

			assertThat(caller.get(30, TimeUnit.SECONDS)).isEqualTo(holder);
		}
	}

	@Test
	void sharedTransactionGivesUpAtAKeyOfAnOpenTransaction() throws Exception {
		start(Server.MARIADB);
		var own = new dev.quartet.internal.jdbc.Database(database.connections(), cluster.name(), cluster.tablePrefix);
		List<RunKey> keys = Stream.of("free", "key").map((key) -> RunKey.of(run(job).withKey(key))).toList();
		FutureTask<Boolean> group = new FutureTask<>(() -> own.transaction(Timeouts.LONG,
				SqlWork.of((session) -> RunKeyRepository.takeOrFail(session, keys))));

		try (OpenTransaction open = new OpenTransaction(cluster)) {
			open.get(() -> nodes.get(0).enqueueUnique(run(job), "key"));
			new Thread(group).start();

			// A statement that waited would do so for 30 s.
			assertThatThrownBy(() -> group.get(20, TimeUnit.SECONDS)).cause().matches(SqlErrors::isLockTimeout);
		}
		assertThat(cluster.rows("RUN_KEYS")).isZero();
	}

	@Test
	void callersWhoWaitForAKeyThatIsRolledBackAgreeOnOneRun() throws Exception {
		start(Server.MARIADB);
		TestNode node = nodes.get(0);
		node.scheduler().pauseAll();
		long before = inserts();
		List<FutureTask<Void>> callers = Stream.generate(() -> new FutureTask<Void>(() -> {
			inTransaction(Isolation.DEFAULT, (status) -> accepted.add(node.enqueueUnique(run(job), "key")));
			return null;
		})).limit(3).toList();

		try (OpenTransaction open = new OpenTransaction(cluster)) {
			open.run(() -> node.enqueueUnique(run(job), "key"));
			callers.forEach((caller) -> new Thread(caller).start());
			eventually().until(() -> inserts() - before >= 2 + callers.size());
		}

		for (FutureTask<Void> caller : callers) {
			caller.get(30, TimeUnit.SECONDS);
		}
		assertThat(accepted).hasSize(3).containsOnly(accepted.get(0));
	}

	@ParameterizedTest
	@EnumSource(names = { "POSTGRES", "MARIADB", "H2" })
	void keyHasOneRunningAndOneUnstartedRunAtMostAndNoneIsLost(Server server) throws Exception {
		start(server);
		AtomicInteger running = new AtomicInteger();
		AtomicInteger overlaps = new AtomicInteger();
		AtomicInteger attempts = new AtomicInteger();
		cluster.ledger().when(job, (context) -> {
			overlaps.addAndGet(running.getAndIncrement());
			try {
				int number = attempts.incrementAndGet();
				if (number % 2 == 0) {
					accepted.add(KeyCases
						.enqueueFromJob(nodes.get(Thread.currentThread().getName().equals("node-1") ? 0 : 1), job));
				}
				if (number % 5 == 0) {
					throw new JobExecutionException("Out of paper");
				}
			}
			finally {
				running.decrementAndGet();
			}
		});
		accepted.add(nodes.get(0).enqueueUnique(run(job), KeyCases.KEY));

		race((node, random) -> {
			String recent = accepted.get(Math.max(accepted.size() - 1 - random.nextInt(4), 0));
			switch (random.nextInt(8)) {
				case 0 -> node.runs().cancel(recent);
				case 1 -> retryUnlessRefused(node, recent);
				default -> accepted.add(node.enqueueUnique(run(job), KeyCases.KEY));
			}
			assertThat(cluster.rows("RUNS", "state <> 'FOLLOWING'")).as("runs with the key").isLessThan(2);
			assertThat(cluster.rows("RUNS", "(state = 'FOLLOWING' OR (state = 'QUEUED' AND attempt = 1))"))
				.as("unstarted runs")
				.isLessThan(2);
		});

		assertEveryRunEnds();
		assertThat(overlaps).hasValue(0);
	}

	/** In a caller's transaction, the scheduler can't hide a deadlock by trying again. */
	@ParameterizedTest
	@EnumSource(names = { "POSTGRES", "MARIADB", "H2" })
	void enqueuesAndCancelsBesideDeleteJobLoseNoDeadlock(Server server) throws Exception {
		start(server);
		accepted.add(enqueue(nodes.get(0), job).id());

		race((node, random) -> {
			try {
				switch (random.nextInt(8)) {
					case 0 -> {
						inTransaction(Isolation.DEFAULT, (status) -> node.scheduler().deleteJob(job.getKey()));
						node.scheduler().addJob(job, true);
					}
					case 1 -> inTransaction(Isolation.DEFAULT,
							(status) -> node.runs().cancel(accepted.get(accepted.size() - 1)));
					case 2 -> inTransaction(Isolation.DEFAULT, (status) -> accepted.add(enqueue(node, job).id()));
					default -> inTransaction(Isolation.DEFAULT,
							(status) -> accepted.add(node.enqueueUnique(run(job), "key-" + random.nextInt(3))));
				}
			}
			catch (IllegalArgumentException ex) {
				assertThat(ex).hasMessageContaining("no longer exists");
			}
		});

		assertEveryRunEnds();
	}

	@ParameterizedTest
	@EnumSource(names = { "POSTGRES", "MARIADB" })
	void replacingAndDeletingAJobOrCalendarLoseNoDeadlock(Server server) throws Exception {
		start(server);

		race((node, random) -> {
			Scheduler scheduler = node.scheduler();
			inTransaction(Isolation.DEFAULT, (status) -> scheduler.deleteJob(job.getKey()));
			inTransaction(Isolation.DEFAULT, (status) -> scheduler.addJob(job, true));
		});
		race((node, random) -> {
			Scheduler scheduler = node.scheduler();
			inTransaction(Isolation.DEFAULT, (status) -> scheduler.deleteCalendar("holidays"));
			inTransaction(Isolation.DEFAULT,
					(status) -> scheduler.addCalendar("holidays", new BaseCalendar(), true, true));
		});

		assertThat(cluster.rows("JOB_DETAILS")).isOne();
		assertThat(cluster.rows("CALENDARS")).isOne();
	}

	private void start(Server server) throws SchedulerException {
		database = new TestDatabase(switch (server) {
			case POSTGRES -> TestPostgres.newDatabase();
			case MARIADB -> TestMariaDb.newDatabase();
			case MARIADB_WITH_MYSQL_DRIVER -> AdoptedMariaDbJobStoreTests.theOtherWay(TestMariaDb.newDatabase());
			case H2 -> new Database("jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1", "sa", "");
		});
		cluster = new TestCluster(database);
		nodes = List.of(cluster.startedNode(), cluster.startedNode());
		for (TestNode node : nodes) {
			job = KeyCases.declare(node);
		}
	}

	private void race(Step step) throws Exception {
		Race.run(IntStream.range(0, CALLERS).<Callable<Integer>>mapToObj((seed) -> () -> {
			Random random = new Random(seed);
			for (int call = 0; call < CALLS; call++) {
				step.take(nodes.get(seed % 2), random);
			}
			return seed;
		}).toList());
	}

	private void inTransaction(Isolation isolation, ThrowingConsumer<TransactionStatus> work) {
		TransactionTemplate transactions = new TransactionTemplate(new DataSourceTransactionManager(database.pool()));
		transactions.setIsolationLevel(isolation.value());
		transactions.executeWithoutResult(work);
	}

	private long inserts() {
		return database.sql().queryForObject("SHOW GLOBAL STATUS LIKE 'Com_insert'", (row, number) -> row.getLong(2));
	}

	private static void retryUnlessRefused(TestNode node, String runId) throws SchedulerException {
		try {
			node.retry(runId);
		}
		catch (IllegalStateException ex) {
			assertThat(ex).hasMessageContaining("has its key now");
		}
	}

	private void assertEveryRunEnds() throws SchedulerException {
		eventually().untilAsserted(() -> assertThat(cluster.queuedRuns()).isZero());
		assertThat(cluster.rows("RUN_KEYS")).isZero();
		assertThat(nodes.get(0).lookup().finished(List.copyOf(Set.copyOf(accepted)))).map(HistoryEntry::runId)
			.hasSameElementsAs(accepted);
	}

	enum Server {

		POSTGRES, MARIADB, MARIADB_WITH_MYSQL_DRIVER, H2

	}

	@FunctionalInterface
	private interface Step {

		void take(TestNode node, Random random) throws SchedulerException;

	}

}
