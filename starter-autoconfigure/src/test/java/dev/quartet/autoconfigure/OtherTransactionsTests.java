package dev.quartet.autoconfigure;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;

import javax.sql.DataSource;

import com.alibaba.druid.pool.DruidDataSource;
import dev.quartet.JobContext;
import dev.quartet.Jobs;
import dev.quartet.Outcome;
import dev.quartet.QuartzJob;
import dev.quartet.RunHandle;
import dev.quartet.testbed.Database;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.scheduling.SchedulingException;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;
import org.springframework.transaction.support.DefaultTransactionStatus;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

import static dev.quartet.autoconfigure.Notes.assertSucceeds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

/**
 * Transactions without synchronization, and those of a second data source.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class OtherTransactionsTests {

	private final TestApps apps = new TestApps();

	private final List<RunHandle> runs = new ArrayList<>();

	private ApplicationContext app;

	private Jobs jobs;

	@BeforeAll
	void start() {
		app = apps.app(Notes.class, Managers.class).withBean("database", apps.database()).start();
		jobs = app.getBean(Jobs.class);
	}

	@BeforeEach
	void reset() {
		runs.clear();
		app.getBean("broker", Broker.class).onCommit = () -> {
		};
	}

	@AfterAll
	void stop() {
		apps.close();
	}

	@Test
	void runFollowsATransactionWithoutSynchronization() {
		for (String manager : List.of("broker", "unsynchronized")) {
			runs.clear();
			rollBack(in(manager), this::enqueue);
			assertRolledBack(runs.get(0));
			commit(in(manager), () -> assertThat(jobs.find(enqueue().id())).isPresent());
			assertSucceeds(runs.get(1));
		}
	}

	@Test
	void runIsStoredBeforeTheBrokerAcknowledgesItsMessage() {
		List<Boolean> stored = new ArrayList<>();
		app.getBean("broker", Broker.class).onCommit = () -> stored.add(isIn(apps.sql(), runs.get(0)));
		commit(in("broker"), () -> assertThat(isIn(apps.sql(), scheduleLater())).isFalse());
		assertThat(stored).containsExactly(true);
	}

	@Test
	void runFollowsTheInnermostTransaction() {
		commit(in("transactionManager"), () -> {
			rollBack(in("broker"), this::enqueue);
			enqueue();
		});
		rollBack(in("broker"), () -> {
			enqueue();
			commit(in("transactionManager"), this::enqueue);
			commit(in("broker", TransactionDefinition.PROPAGATION_REQUIRES_NEW), this::enqueue);
			commit(in("broker", TransactionDefinition.PROPAGATION_NOT_SUPPORTED), this::enqueue);
		});
		List.of(0, 2).forEach((index) -> assertRolledBack(runs.get(index)));
		List.of(1, 3, 4, 5).forEach((index) -> assertSucceeds(runs.get(index)));
	}

	@Test
	void savepointWithoutSynchronizationTakesBackOnlyWhatFollowedIt() {
		commit(in("unsynchronized"), () -> {
			enqueue();
			rollBack(in("unsynchronized", TransactionDefinition.PROPAGATION_NESTED), this::enqueue);
		});
		assertSucceeds(runs.get(0));
		assertRolledBack(runs.get(1));
	}

	@Test
	void lostConnectionOfTheSchedulerRollsTheBrokerBack() {
		List<String> commits = new ArrayList<>();
		app.getBean("broker", Broker.class).onCommit = () -> commits.add("broker");
		assertThatThrownBy(() -> commit(in("broker"), () -> {
			enqueue();
			apps.sql().queryForList("""
					SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE datname = current_database()
					  AND state = 'idle in transaction' AND query LIKE 'RELEASE%'""");
		})).hasMessageContaining("connection");
		assertThat(commits).isEmpty();
		assertRolledBack(runs.get(0));
	}

	@Test
	void brokersTransactionThatARunLeavesOpenStoresNothing() {
		assertThat(jobs.trigger("careless").completion()).succeedsWithin(Notes.PATIENCE)
			.satisfies((result) -> assertThat(result.outcome()).isEqualTo(Outcome.FAILED));
		assertRolledBack(app.getBean(Managers.class).leftOpen);
	}

	@Test
	void runOfANodeThatWasDeclaredDeadCannotCommitWhatItScheduled() {
		Managers managers = app.getBean(Managers.class);
		jobs.trigger("evicted");
		assertThat(managers.commit).succeedsWithin(Notes.PATIENCE).isInstanceOf(SchedulingException.class);
		assertRolledBack(managers.leftOpen);
	}

	@Test
	void secondDataSourceOnTheSchedulersDatabaseSharesItsConnection() {
		DataSource second = apps.database().dataSource();
		assertThat(sharesConnection(new DelegatingDataSource(second), false)).isTrue();
	}

	@Test
	void secondDataSourceThatMayNotWriteTheTablesIsFollowedFromTheSide() throws Exception {
		Database database = apps.database();
		String login = "role_" + UUID.randomUUID().toString().replace("-", "");
		apps.sql()
			.execute("CREATE ROLE %1$s LOGIN PASSWORD 'x'; GRANT SELECT ON qrtz_triggers, qrtz_runs TO %1$s"
				.formatted(login));
		assertThat(sharesConnection(new Database(database.url(), login, "x").dataSource(), false)).isFalse();
		assertThat(sharesConnection(new DelegatingDataSource(database.dataSource()), true)).isFalse();
		try (DruidDataSource walled = new DruidDataSource()) {
			walled.setUrl(database.url());
			walled.setUsername(database.username());
			walled.setPassword(database.password());
			walled.setFilters("wall");
			assertThat(sharesConnection(walled, false)).isFalse();
		}
	}

	private boolean sharesConnection(DataSource source, boolean readOnly) {
		TransactionTemplate transaction = new TransactionTemplate(new JdbcTransactionManager(source));
		transaction.setReadOnly(readOnly);
		boolean shared = transaction.execute((status) -> isIn(new JdbcTemplate(source), scheduleLater()));
		assertThat(isIn(apps.sql(), runs.get(runs.size() - 1))).isTrue();
		return shared;
	}

	private static boolean isIn(JdbcTemplate sql, RunHandle run) {
		return !sql.queryForList("SELECT 1 FROM qrtz_runs WHERE run_id = ?::uuid", run.id()).isEmpty();
	}

	private void assertRolledBack(RunHandle run) {
		assertThat(jobs.find(run.id())).isEmpty();
		assertThat(run.completion()).completesExceptionallyWithin(Notes.PATIENCE);
	}

	private RunHandle enqueue() {
		runs.add(jobs.enqueue(new Notes.Note("now")));
		return runs.get(runs.size() - 1);
	}

	private RunHandle scheduleLater() {
		runs.add(jobs.schedule(new Notes.Note("later"), Instant.now().plusSeconds(3_600)));
		return runs.get(runs.size() - 1);
	}

	private TransactionTemplate in(String manager) {
		return in(manager, TransactionDefinition.PROPAGATION_REQUIRED);
	}

	private TransactionTemplate in(String manager, int propagation) {
		TransactionTemplate template = new TransactionTemplate(app.getBean(manager, PlatformTransactionManager.class));
		template.setPropagationBehavior(propagation);
		return template;
	}

	private static void commit(TransactionTemplate transaction, Runnable work) {
		transaction.executeWithoutResult((status) -> work.run());
	}

	private static void rollBack(TransactionTemplate transaction, Runnable work) {
		transaction.executeWithoutResult((status) -> {
			work.run();
			status.setRollbackOnly();
		});
	}

	static class Managers {

		private final ApplicationContext app;

		final CompletableFuture<Throwable> commit = new CompletableFuture<>();

		volatile RunHandle leftOpen;

		Managers(ApplicationContext app) {
			this.app = app;
		}

		@Bean(defaultCandidate = false)
		Broker broker() {
			return new Broker();
		}

		@Bean(defaultCandidate = false)
		JdbcTransactionManager unsynchronized(Database database) {
			JdbcTransactionManager manager = new JdbcTransactionManager(database.dataSource());
			manager.setTransactionSynchronization(JdbcTransactionManager.SYNCHRONIZATION_NEVER);
			return manager;
		}

		@QuartzJob(name = "evicted")
		void evicted(JobContext run) {
			if (run.attempt() > 1) {
				return;
			}
			commit.complete(
					catchThrowable(() -> commit(new TransactionTemplate(app.getBean("broker", Broker.class)), () -> {
						leftOpen = app.getBean(Jobs.class).enqueue(new Notes.Note("never"));
						JdbcTemplate sql = new JdbcTemplate(app.getBean(Database.class).dataSource());
						sql.update("DELETE FROM qrtz_scheduler_state");
						// It is interrupted when the node finds out.
						assertThatExceptionOfType(InterruptedException.class).isThrownBy(new CountDownLatch(1)::await);
					})));
		}

		@QuartzJob(name = "careless", retries = 0)
		void careless() {
			app.getBean("broker", Broker.class).getTransaction(null);
			leftOpen = app.getBean(Jobs.class).enqueue(new Notes.Note("never"));
		}

	}

	/** Binds a session to the thread without synchronization, as Kafka's and JMS's do. */
	@SuppressWarnings("serial")
	static class Broker extends AbstractPlatformTransactionManager {

		volatile Runnable onCommit;

		Broker() {
			setTransactionSynchronization(SYNCHRONIZATION_NEVER);
		}

		@Override
		protected Object doGetTransaction() {
			return new Object();
		}

		@Override
		protected boolean isExistingTransaction(Object transaction) {
			return TransactionSynchronizationManager.hasResource(this);
		}

		@Override
		protected void doBegin(Object transaction, TransactionDefinition definition) {
			TransactionSynchronizationManager.bindResource(this, transaction);
		}

		@Override
		protected Object doSuspend(Object transaction) {
			return TransactionSynchronizationManager.unbindResource(this);
		}

		@Override
		protected void doResume(Object transaction, Object suspended) {
			TransactionSynchronizationManager.bindResource(this, suspended);
		}

		@Override
		protected void doCommit(DefaultTransactionStatus status) {
			onCommit.run();
		}

		@Override
		protected void doRollback(DefaultTransactionStatus status) {
		}

		@Override
		protected void doCleanupAfterCompletion(Object transaction) {
			TransactionSynchronizationManager.unbindResource(this);
		}

	}

}
