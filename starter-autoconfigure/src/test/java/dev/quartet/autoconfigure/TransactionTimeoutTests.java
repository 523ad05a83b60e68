package dev.quartet.autoconfigure;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

import dev.quartet.Jobs;
import dev.quartet.RunHandle;
import dev.quartet.testbed.Database;
import dev.quartet.testbed.TestMariaDb;
import dev.quartet.testbed.TestPostgres;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.function.Executable;
import org.quartz.JobBuilder;
import org.quartz.JobDetail;
import org.quartz.Scheduler;

import org.springframework.context.ApplicationContext;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionTimedOutException;
import org.springframework.transaction.support.TransactionTemplate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

@Tag("slow")
class TransactionTimeoutTests {

	private static final int TIMEOUT_SECONDS = 2;

	@TestInstance(TestInstance.Lifecycle.PER_CLASS)
	abstract static class Contract {

		final TestApps apps = new TestApps();

		private Database schedulersDatabase;

		private Jobs jobs;

		private Scheduler scheduler;

		private TransactionTemplate transaction;

		Database newSchedulersDatabase() {
			return apps.database();
		}

		TestApps.App configure(TestApps.App app, Database database) {
			return app.with(database.properties());
		}

		@BeforeAll
		void start() {
			schedulersDatabase = newSchedulersDatabase();
			ApplicationContext app = configure(apps.app(Notes.class), schedulersDatabase).start();
			jobs = app.getBean(Jobs.class);
			scheduler = app.getBean(Scheduler.class);
			transaction = new TransactionTemplate(app.getBean(PlatformTransactionManager.class));
			transaction.setTimeout(TIMEOUT_SECONDS);
		}

		@AfterAll
		void stop() {
			apps.close();
		}

		@Test
		void callThatWaitsForALockEndsAtTheTimeout() throws Exception {
			JobDetail job = JobBuilder.newJob(Echo.Idle.class).withIdentity("idle").storeDurably().build();
			scheduler.addJob(job, false);
			try (Connection holder = schedulersDatabase.dataSource().getConnection();
					Statement lock = holder.createStatement()) {
				holder.setAutoCommit(false);
				lock.execute("DELETE FROM QRTZ_JOB_DETAILS");
				for (Executable call : List.<Executable>of(this::enqueue, () -> scheduler.addJob(job, true))) {
					assertTimeoutPreemptively(Duration.ofSeconds(10),
							() -> transaction.executeWithoutResult((status) -> {
								status.setRollbackOnly();
								assertThatThrownBy(call::execute).hasRootCauseInstanceOf(SQLException.class);
							}));
				}
			}
		}

		@Test
		void callAfterTheTimeoutFailsAndStoresNothing() {
			RunHandle[] early = new RunHandle[1];
			assertThatExceptionOfType(TransactionTimedOutException.class)
				.isThrownBy(() -> transaction.execute((status) -> {
					Instant deadline = Instant.now().plusSeconds(TIMEOUT_SECONDS);
					early[0] = enqueue();
					await().until(() -> Instant.now().isAfter(deadline));
					return enqueue();
				}));
			assertThat(jobs.find(early[0].id())).isEmpty();
		}

		private RunHandle enqueue() {
			return jobs.enqueue(new Notes.Note("late"));
		}

	}

	abstract static class SeparateContract extends Contract {

		@Override
		Database newSchedulersDatabase() {
			return TestPostgres.newDatabase();
		}

		@Override
		TestApps.App configure(TestApps.App app, Database database) {
			return app.with("quartet.datasource.url=" + database.url());
		}

	}

	@Nested
	class WithJdbc extends Contract {

	}

	@Nested
	class WithJpa extends Contract {

		@Override
		TestApps.App configure(TestApps.App app, Database database) {
			return super.configure(app, database).including("Jpa");
		}

	}

	@Nested
	class OnMariaDb extends Contract {

		@Override
		Database newSchedulersDatabase() {
			return TestMariaDb.newDatabase();
		}

	}

	@Nested
	class WithJdbcAndASeparateDatabase extends SeparateContract {

	}

	@Nested
	class WithJpaAndASeparateDatabase extends SeparateContract {

		@Override
		TestApps.App configure(TestApps.App app, Database database) {
			return super.configure(app, database).including("Jpa");
		}

	}

}
