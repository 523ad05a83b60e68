package dev.quartet.autoconfigure;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

import javax.sql.DataSource;

import dev.quartet.Jobs;
import dev.quartet.RunHandle;
import dev.quartet.testbed.TestPostgres;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

import static dev.quartet.autoconfigure.Notes.assertSucceeds;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Transactions on the scheduler's database ("main") and on another, one inside the other.
 */
@Tag("slow")
class TwoTransactionManagersTests {

	@TestInstance(TestInstance.Lifecycle.PER_CLASS)
	abstract static class Contract {

		private final TestApps apps = new TestApps();

		private final DataSource otherDatabase = TestPostgres.newDatabase().dataSource();

		private final List<RunHandle> runs = new ArrayList<>();

		private ApplicationContext app;

		private Jobs jobs;

		private JdbcTemplate jdbc;

		private TransactionTemplate main;

		private TransactionTemplate other;

		abstract TestApps.App configure(TestApps.App app);

		@BeforeAll
		void start() {
			apps.sql().execute("CREATE TABLE payment (id int)");
			// Nothing but a commit then stores what a connection has written.
			app = configure(apps.app(Notes.class, OtherManager.class)).withBean("other", new Other(otherDatabase))
				.with("spring.datasource.hikari.auto-commit=false")
				.start();
			jobs = app.getBean(Jobs.class);
			jdbc = app.getBean(JdbcTemplate.class);
			main = new TransactionTemplate(app.getBean("transactionManager", PlatformTransactionManager.class));
			other = new TransactionTemplate(app.getBean("otherManager", PlatformTransactionManager.class));
		}

		@BeforeEach
		void reset() {
			apps.sql().execute("DELETE FROM payment");
			runs.clear();
		}

		@AfterAll
		void stop() {
			apps.close();
		}

		@Test
		void callbackAfterTheInnerCommitCommitsNothingOfTheOuterTransaction() {
			TransactionTemplate notABean = new TransactionTemplate(new JdbcTransactionManager(otherDatabase));
			for (TransactionTemplate inner : List.of(other, notABean)) {
				rollBack(main, () -> {
					pay();
					commit(inner, () -> afterCommit(this::enqueue));
				});
				assertThat(payments()).isZero();
			}
			assertThat(runs).hasSize(2).allSatisfy(Notes::assertSucceeds);
		}

		@Test
		void runOfACommittedInnerTransactionOutlivesTheOuterRollback() {
			rollBack(main, () -> {
				pay();
				commit(other, this::enqueue);
			});
			assertThat(payments()).isZero();
			assertSucceeds(runs.get(0));
		}

		@Test
		void runOfARolledBackInnerTransactionIsNotCommittedByTheOuterOne() {
			commit(main, () -> {
				enqueue();
				rollBack(other, this::enqueue);
				enqueue();
				pay();
			});
			assertThat(payments()).isOne();
			assertThat(jobs.find(runs.get(1).id())).isEmpty();
			assertSucceeds(runs.get(0));
			assertSucceeds(runs.get(2));
		}

		@Test
		void innerTransactionOnTheSchedulersDatabaseStillSharesItsConnection() {
			rollBack(other, () -> commit(main, () -> assertThat(isWrittenOnCallersConnection(this::enqueue)).isTrue()));
			assertSucceeds(runs.get(0));
		}

		@Test
		void newTransactionInACallbackSharesItsConnection() {
			TransactionTemplate fresh = new TransactionTemplate(main.getTransactionManager());
			fresh.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);
			commit(main, () -> afterCommit(
					() -> commit(fresh, () -> assertThat(isWrittenOnCallersConnection(this::enqueue)).isTrue())));
			assertSucceeds(runs.get(0));
		}

		@Test
		void callbackThatJoinsTheCommittedTransactionLosesNothing() {
			commit(main, () -> afterCommit(() -> commit(main, this::enqueue)));
			assertSucceeds(runs.get(0));
		}

		@Test
		void callbackCommitsNoneOfItsOwnStatements() {
			commit(main, () -> afterCommit(() -> {
				pay();
				enqueue();
			}));
			assertSucceeds(runs.get(0));
			assertThat(payments()).isZero();
		}

		@Test
		void otherTransactionThatBeginsAfterTheCommitIsFollowed() {
			commit(main,
					() -> TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
						@Override
						public void afterCompletion(int status) {
							commit(other, Contract.this::enqueue);
						}
					}));
			assertSucceeds(runs.get(0));
		}

		/** As the transaction managers of Kafka and JMS are by default. */
		@Test
		void innerTransactionWithoutSynchronizationLeavesTheRunToTheOuterOne() {
			JdbcTransactionManager manager = new JdbcTransactionManager(otherDatabase);
			manager.setTransactionSynchronization(JdbcTransactionManager.SYNCHRONIZATION_NEVER);
			TransactionTemplate inner = new TransactionTemplate(manager);
			rollBack(main, () -> commit(inner, this::enqueue));
			assertThat(jobs.find(runs.get(0).id())).isEmpty();
			commit(main, () -> commit(inner, this::enqueue));
			assertSucceeds(runs.get(1));
			commit(main, () -> afterCommit(() -> commit(inner, this::enqueue)));
			assertSucceeds(runs.get(2));
		}

		private boolean isWrittenOnCallersConnection(Supplier<RunHandle> call) {
			return !jdbc.queryForList("SELECT 1 FROM qrtz_runs WHERE run_id = ?::uuid", call.get().id()).isEmpty();
		}

		private RunHandle enqueue() {
			RunHandle run = jobs.enqueue(new Notes.Note("paid"));
			runs.add(run);
			return run;
		}

		private void pay() {
			jdbc.update("INSERT INTO payment VALUES (1)");
		}

		private int payments() {
			return apps.sql().queryForObject("SELECT count(*) FROM payment", Integer.class);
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

		private static void afterCommit(Runnable action) {
			TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
				@Override
				public void afterCommit() {
					action.run();
				}
			});
		}

	}

	@Nested
	class WithJdbc extends Contract {

		@Override
		TestApps.App configure(TestApps.App app) {
			return app;
		}

	}

	@Nested
	class WithJpa extends Contract {

		@Override
		TestApps.App configure(TestApps.App app) {
			return app.including("Jpa");
		}

	}

	record Other(DataSource dataSource) {
	}

	static class OtherManager {

		@Bean(defaultCandidate = false)
		JdbcTransactionManager otherManager(Other other) {
			return new JdbcTransactionManager(other.dataSource());
		}

	}

}
