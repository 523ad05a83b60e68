package dev.quartet.autoconfigure;

import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;

import com.zaxxer.hikari.HikariDataSource;
import dev.quartet.testbed.Database;
import dev.quartet.testbed.TestPostgres;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.Id;
import jakarta.persistence.PostPersist;
import jakarta.persistence.Transient;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.quartz.JobPersistenceException;
import org.quartz.SchedulerException;
import org.quartz.TriggerBuilder;

import org.springframework.dao.DataAccessException;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.jdbc.support.JdbcUtils;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import org.springframework.scheduling.SchedulingException;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

class TransactionTests {

	/** Makes every insert of a trigger with this name fail. */
	private static final String TRAP = "ALTER TABLE qrtz_triggers ADD CHECK (trigger_name <> 'trap')";

	/** Apart from those that the driver and the pool make. */
	private static final String CHANGED_SETTINGS = """
			SELECT name FROM pg_settings WHERE source = 'session' AND setting <> reset_val
			AND name NOT IN ('extra_float_digits', 'transaction_isolation', 'default_transaction_isolation')
			AND setting <> 'PostgreSQL JDBC Driver'""";

	abstract static class JdbcContract extends TransactionContract {

		@Test
		void savepointTakesBackOnlyWhatFollowedIt() {
			int first = newId();
			int before = newId();
			int undone = newId();
			int nested = newId();
			commit(Propagation.REQUIRED, () -> {
				rollBack(Propagation.NESTED, () -> schedule(first));
				schedule(before);
				rollBack(Propagation.NESTED, () -> {
					commit(Propagation.NESTED, () -> schedule(undone));
					schedule(newId());
				});
				commit(Propagation.NESTED, () -> schedule(nested));
			});
			awaitRan(before, nested);
			assertNeverRuns(first);
			assertNeverRuns(undone);
		}

		@Test
		void schedulersConnectionsGoBackAsTheyCame() throws Exception {
			int id = newId();
			commit(Propagation.REQUIRED, () -> schedule(id));
			awaitRan(id);
			HikariDataSource pool = app.getBean(QuartetAutoConfiguration.POOL, HikariDataSource.class);
			List<Connection> borrowed = new ArrayList<>();
			try {
				do {
					Connection connection = pool.getConnection();
					borrowed.add(connection);
					assertThat(connection.getNetworkTimeout()).isZero();
					assertThat(new JdbcTemplate(new SingleConnectionDataSource(connection, true))
						.queryForList(CHANGED_SETTINGS, String.class)).isEmpty();
				}
				while (pool.getHikariPoolMXBean().getIdleConnections() > 0 && borrowed.size() < 8);
			}
			finally {
				borrowed.forEach(JdbcUtils::closeConnection);
			}
		}

		void scheduleIntoTrap() throws SchedulerException {
			scheduler.scheduleJob(TriggerBuilder.newTrigger().withIdentity("trap").forJob("tick").build());
		}

	}

	@Nested
	class WithJdbc extends JdbcContract {

		@Override
		TestApps.App configure(TestApps.App app) {
			return app;
		}

		@Test
		void schedulingUsesTheCallersConnection() {
			rollBack(Propagation.REQUIRED, () -> {
				String run = jobs.enqueue(new Note(newId())).id();
				assertThat(jdbc.queryForList("SELECT run_id FROM qrtz_runs", String.class)).contains(run);
			});
		}

		@Test
		void readOnlyTransactionCannotSchedule() {
			TransactionTemplate readOnly = new TransactionTemplate(app.getBean(PlatformTransactionManager.class));
			readOnly.setReadOnly(true);
			assertThatExceptionOfType(SchedulingException.class)
				.isThrownBy(() -> readOnly.execute((status) -> jobs.enqueue(new Note(newId()))))
				.withMessageContaining("read-only");
		}

		@Test
		void schedulersSqlErrorReachesTheCallerWhoseTransactionIsLeftToIt() {
			apps.sql().execute(TRAP);
			int id = newId();
			commit(Propagation.REQUIRED, () -> {
				purchase(id);
				rollBack(Propagation.NESTED, () -> {
					assertThatExceptionOfType(JobPersistenceException.class).isThrownBy(this::scheduleIntoTrap)
						.withMessageContaining("check constraint");
					assertThatThrownBy(() -> purchase(newId())).hasMessageContaining("current transaction is aborted");
				});
			});
			assertThat(isPurchased(id)).isTrue();
		}

	}

	@Nested
	class WithoutAutoCommitAndWithStricterIsolation extends JdbcContract {

		@Override
		TestApps.App configure(TestApps.App app) {
			return app.with("spring.datasource.hikari.auto-commit=false", "quartet.datasource.hikari.auto-commit=false",
					"spring.datasource.hikari.transaction-isolation=TRANSACTION_REPEATABLE_READ",
					"quartet.datasource.hikari.transaction-isolation=TRANSACTION_SERIALIZABLE");
		}

		@Test
		void transactionOnAnotherDataSourceIsFollowed() {
			int id = newId();
			new TransactionTemplate(new JdbcTransactionManager(apps.database().dataSource()))
				.executeWithoutResult((status) -> {
					jdbc.queryForList("SELECT 1");
					schedule(id);
				});
			awaitRan(id);
		}

	}

	@Nested
	class WithJpa extends TransactionContract {

		@Override
		TestApps.App configure(TestApps.App app) {
			return app.including("Jpa");
		}

		@Test
		void entityListenerSchedulesWhileTheCommitFlushes() {
			int id = newId();
			commit(Propagation.REQUIRED, () -> entities().persist(new Purchase(id, () -> schedule(id))));
			awaitRan(id);
			assertThat(isPurchased(id)).isTrue();
		}

		@Test
		void flushThatFailsInTheCommitSchedulesNothing() {
			int id = newId();
			purchase(id);
			assertThatExceptionOfType(DataAccessException.class).isThrownBy(() -> commit(Propagation.REQUIRED, () -> {
				schedule(id);
				entities().persist(new Purchase(id, Thread::onSpinWait));
			}));
			assertNeverRuns(id);
		}

		@Test
		void schedulingUsesHibernatesConnection() {
			assertThat(app.getBean(PlatformTransactionManager.class)).isInstanceOf(JpaTransactionManager.class);
			rollBack(Propagation.REQUIRED, () -> {
				purchase(newId());
				String run = jobs.enqueue(new Note(newId())).id();
				assertThat(entities().createNativeQuery("SELECT count(*) FROM qrtz_runs WHERE run_id = CAST(? AS uuid)")
					.setParameter(1, run)
					.getSingleResult()).isEqualTo(1L);
			});
		}

		private EntityManager entities() {
			return SharedEntityManagerCreator.createSharedEntityManager(app.getBean(EntityManagerFactory.class));
		}

	}

	@Nested
	class WithASeparateDatabase extends JdbcContract {

		private final Database separate = TestPostgres.newDatabase();

		private final JdbcTemplate separateSql = new JdbcTemplate(separate.dataSource());

		@Override
		TestApps.App configure(TestApps.App app) {
			return app.with("quartet.datasource.url=" + separate.url(),
					"quartet.datasource.hikari.transaction-isolation=TRANSACTION_SERIALIZABLE");
		}

		@Test
		void applicationsDatabaseGetsNoTables() {
			assertThat(apps.sql()
				.queryForList("SELECT tablename FROM pg_tables WHERE schemaname = 'public'", String.class))
				.containsExactly("purchase");
		}

		@Test
		void schedulersSqlErrorSpoilsNeitherTransaction() {
			separateSql.execute(TRAP);
			int id = newId();
			commit(Propagation.REQUIRED, () -> {
				schedule(id);
				assertThatExceptionOfType(JobPersistenceException.class).isThrownBy(this::scheduleIntoTrap);
				purchase(id);
			});
			awaitRan(id);
			assertThat(isPurchased(id)).isTrue();
		}

		@Test
		void commitThatPostgresTurnsIntoARollbackSchedulesNothing() {
			int id = newId();
			assertThatExceptionOfType(SchedulingException.class).isThrownBy(() -> commit(Propagation.REQUIRED, () -> {
				purchase(id);
				schedule(id);
				assertThatExceptionOfType(DuplicateKeyException.class).isThrownBy(() -> purchase(id));
			}));
			assertThat(isPurchased(id)).isFalse();
			assertNeverRuns(id);
		}

		@Test
		void connectionLostBeforeTheCommitRollsTheCallerBack() {
			int id = newId();
			assertThatExceptionOfType(SchedulingException.class).isThrownBy(() -> commit(Propagation.REQUIRED, () -> {
				purchase(id);
				schedule(id);
				endSideTransaction();
			}));
			assertThat(isPurchased(id)).isFalse();
			assertNeverRuns(id);
		}

		@Test
		void connectionLostBetweenTheTwoCommitsIsReportedToTheCaller() {
			int id = newId();
			assertThatExceptionOfType(SchedulingException.class).isThrownBy(() -> commit(Propagation.REQUIRED, () -> {
				purchase(id);
				schedule(id);
				TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
					@Override
					public void beforeCompletion() {
						endSideTransaction();
					}
				});
			})).withMessageContaining("has committed");
			assertThat(isPurchased(id)).isTrue();
			assertNeverRuns(id);
		}

		private void endSideTransaction() {
			assertThat(separateSql.queryForList("""
					SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity
					WHERE datname = current_database() AND state = 'idle in transaction'
					AND backend_xid IS NOT NULL AND application_name NOT LIKE 'quartet %'""", Boolean.class))
				.containsExactly(true);
		}

	}

	@Entity(name = "Purchase")
	static class Purchase {

		@Id
		int id;

		@Transient
		Runnable whenStored;

		Purchase() {
		}

		Purchase(int id, Runnable whenStored) {
			this.id = id;
			this.whenStored = whenStored;
		}

		@PostPersist
		void stored() {
			whenStored.run();
		}

	}

}
