package dev.quartet.jobs;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

import javax.sql.DataSource;

import com.zaxxer.hikari.HikariDataSource;
import dev.quartet.Attempt;
import dev.quartet.Outcome;
import dev.quartet.autoconfigure.TestApps;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import jakarta.persistence.EntityManagerFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.mockito.Mockito;
import org.quartz.JobExecutionContext;
import org.quartz.JobExecutionException;
import org.quartz.ListenerManager;
import org.quartz.SchedulerException;
import org.quartz.listeners.JobListenerSupport;
import org.slf4j.MDC;

import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;
import org.springframework.context.i18n.LocaleContextHolder;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.support.DefaultTransactionDefinition;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.context.request.RequestAttributes;
import org.springframework.web.context.request.RequestContextHolder;

import static org.assertj.core.api.Assertions.assertThat;

/** All runs here share one thread. */
class CleanThreadTests {

	private static final InheritableThreadLocal<String> INHERITED = new InheritableThreadLocal<>();

	private static final TestApps apps = new TestApps();

	private static ApplicationContext app;

	private static Scripts scripts;

	private static JdbcTemplate sql;

	@BeforeAll
	static void start() {
		apps.sql().execute("CREATE TABLE notes (text varchar(50))");
		INHERITED.set("the starting thread's");
		try {
			app = apps.app(Scripts.class, Managers.class).including("HibernateJpa").with(Support.THREADS + 1).start();
		}
		finally {
			INHERITED.remove();
		}
		scripts = app.getBean(Scripts.class);
		sql = app.getBean(JdbcTemplate.class);
	}

	@AfterAll
	static void stop() {
		apps.close();
	}

	@ParameterizedTest
	@ValueSource(strings = { "jdbc", "jpa", "ownJdbc", "ownJpa", "jdbc jdbc:REQUIRES_NEW jdbc:NESTED",
			"jpa jpa:REQUIRES_NEW", "jdbc jdbc:NOT_SUPPORTED", "jpa jpa:NOT_SUPPORTED jpa", "jdbc ownJdbc:REQUIRES_NEW",
			"ownJdbc jdbc:REQUIRES_NEW" })
	void transactionsLeftOpenAreRolledBackAndFailTheAttempt(String transactions) {
		apps.sql().update("DELETE FROM notes");
		List<Integer> completions = new CopyOnWriteArrayList<>();
		AtomicInteger begun = new AtomicInteger();
		Attempt attempt = scripts.attempt(() -> {
			for (String transaction : transactions.split(" ", -1)) {
				String[] parts = (transaction + ":REQUIRED").split(":", -1);
				manager(parts[0])
					.getTransaction(new DefaultTransactionDefinition(Propagation.valueOf(parts[1]).value()));
				if (TransactionSynchronizationManager.isActualTransactionActive()) {
					sql.update("INSERT INTO notes VALUES ('left open')");
					begun.incrementAndGet();
					TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
						@Override
						public void afterCompletion(int status) {
							completions.add(status);
						}
					});
				}
			}
			return null;
		});
		assertThat(attempt.outcome()).isEqualTo(Outcome.FAILED);
		assertThat(attempt.error()).contains("left a transaction open");
		assertThat(completions).hasSize(begun.get()).containsOnly(TransactionSynchronization.STATUS_ROLLED_BACK);
		assertNextRunCommits();
	}

	@Test
	void transactionLeftOpenInsideAnotherIsRolledBack() {
		apps.sql().update("DELETE FROM notes");
		Attempt attempt = scripts.attempt(() -> new TransactionTemplate(manager("jdbc")).execute((status) -> {
			manager("jdbc")
				.getTransaction(new DefaultTransactionDefinition(TransactionDefinition.PROPAGATION_REQUIRES_NEW));
			return sql.update("INSERT INTO notes VALUES ('left open')");
		}));
		assertThat(attempt.outcome()).isEqualTo(Outcome.FAILED);
		assertNextRunCommits();
	}

	@Test
	void managerOfAParentContextRollsBackItsSuspendedTransaction() {
		apps.sql().update("DELETE FROM notes");
		JdbcTransactionManager manager = new JdbcTransactionManager(sql.getDataSource());
		GenericApplicationContext parent = new GenericApplicationContext();
		parent.registerBean(JdbcTransactionManager.class, () -> manager);
		parent.refresh();
		try (parent;
				ConfigurableApplicationContext child = apps.withoutDatabase(Scripts.class)
					.with(Support.MEMORY)
					.customized((builder) -> builder.parent(parent))
					.start()) {
			assertThat(child.getBean(Scripts.class).attempt(() -> {
				manager.getTransaction(null);
				sql.update("INSERT INTO notes VALUES ('left open')");
				return manager
					.getTransaction(new DefaultTransactionDefinition(TransactionDefinition.PROPAGATION_REQUIRES_NEW))
					.isNewTransaction();
			}).outcome()).isEqualTo(Outcome.FAILED);
		}
		assertNextRunCommits();
	}

	@Test
	void scopeWithoutATransactionGivesItsConnectionBackAndFailsNothing() {
		apps.sql().update("DELETE FROM notes");
		Attempt attempt = scripts.attempt(() -> {
			manager("jdbc")
				.getTransaction(new DefaultTransactionDefinition(TransactionDefinition.PROPAGATION_SUPPORTS));
			return sql.queryForObject("SELECT 1", Integer.class);
		});
		assertThat(attempt.outcome()).isEqualTo(Outcome.SUCCEEDED);
		assertNextRunCommits();
	}

	@Test
	void transactionOfAListenerMaySpanTheJobButNotOutlastIt() throws SchedulerException {
		apps.sql().update("DELETE FROM notes");
		AtomicBoolean commits = new AtomicBoolean();
		ListenerManager listeners = Support.scheduler(app).getListenerManager();
		listeners.addJobListener(new JobListenerSupport() {
			@Override
			public String getName() {
				return "transactions";
			}

			@Override
			public void jobToBeExecuted(JobExecutionContext context) {
				context.put("transaction", manager("jdbc").getTransaction(null));
			}

			@Override
			public void jobWasExecuted(JobExecutionContext context, JobExecutionException failure) {
				if (commits.get()) {
					manager("jdbc").commit((TransactionStatus) context.get("transaction"));
				}
			}
		});
		try {
			assertThat(scripts.attempt(() -> sql.update("INSERT INTO notes VALUES ('left open')")).outcome())
				.isEqualTo(Outcome.FAILED);
			commits.set(true);
			assertNextRunCommits();
		}
		finally {
			listeners.removeJobListener("transactions");
		}
	}

	@Test
	@SuppressWarnings("ThreadPriorityCheck")
	void nextRunSeesNothingThatAJobLeftOnTheThread() {
		String clean = scripts.text(CleanThreadTests::describeThread);
		scripts.attempt(() -> {
			SecurityContextHolder.getContext().setAuthentication(new TestingAuthenticationToken("ann", ""));
			MDC.put("tenant", "acme");
			LocaleContextHolder.setLocale(Locale.KOREA, true);
			RequestContextHolder.setRequestAttributes(Mockito.mock(RequestAttributes.class));
			TransactionSynchronizationManager.bindResource("key", "value");
			Observation.start("left open", app.getBean(ObservationRegistry.class)).openScope();
			Thread.currentThread().setName("renamed");
			Thread.currentThread().setPriority(Thread.MIN_PRIORITY);
			Thread.currentThread().setContextClassLoader(null);
			Thread.currentThread().interrupt();
			return null;
		});
		assertThat(scripts.text(CleanThreadTests::describeThread)).isEqualTo(clean);
	}

	@Test
	void threadsInheritNothingFromTheThreadThatStartedTheApplication() {
		assertThat(scripts.text(() -> "inherited " + INHERITED.get())).isEqualTo("inherited null");
	}

	private static String describeThread() {
		Thread thread = Thread.currentThread();
		Observation run = app.getBean(ObservationRegistry.class).getCurrentObservation();
		return Arrays
			.asList(SecurityContextHolder.getContext().getAuthentication(), MDC.get("tenant"),
					LocaleContextHolder.getLocale(), RequestContextHolder.getRequestAttributes(),
					TransactionSynchronizationManager.getResourceMap(), run.getContext().getParentObservation(),
					thread.getName(), thread.getPriority(), thread.getContextClassLoader(), thread.isInterrupted())
			.toString();
	}

	private static void assertNextRunCommits() {
		assertThat(scripts.attempt(() -> sql.update("INSERT INTO notes VALUES ('next')")).outcome())
			.isEqualTo(Outcome.SUCCEEDED);
		assertThat(apps.sql().queryForList("SELECT text FROM notes", String.class)).containsExactly("next");
		assertThat(((HikariDataSource) sql.getDataSource()).getHikariPoolMXBean().getActiveConnections()).isZero();
	}

	private static PlatformTransactionManager manager(String name) {
		return switch (name) {
			case "ownJdbc" -> new JdbcTransactionManager(sql.getDataSource());
			case "ownJpa" -> new JpaTransactionManager(app.getBean(EntityManagerFactory.class));
			default -> app.getBean(name, PlatformTransactionManager.class);
		};
	}

	static class Managers {

		@Bean
		@Primary
		JdbcTransactionManager jdbc(DataSource dataSource) {
			return new JdbcTransactionManager(dataSource);
		}

		@Bean
		JpaTransactionManager jpa(EntityManagerFactory entityManagers) {
			return new JpaTransactionManager(entityManagers);
		}

	}

}
