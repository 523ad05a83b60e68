package dev.quartet.autoconfigure;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

import javax.sql.DataSource;

import dev.quartet.Jobs;
import dev.quartet.QuartzJob;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.quartz.Job;
import org.quartz.JobBuilder;
import org.quartz.JobDetail;
import org.quartz.JobExecutionContext;
import org.quartz.Scheduler;
import org.quartz.SchedulerException;
import org.quartz.TriggerBuilder;

import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.support.AopUtils;
import org.springframework.boot.quartz.autoconfigure.QuartzDataSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.datasource.DelegatingDataSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/**
 * Pins the round trips of the hot paths, so that a regression shows without timing.
 * COMMIT counts as one; BEGIN travels with the first statement.
 */
class StatementCountTests {

	private static final int RUNS = 3_000;

	@RegisterExtension
	final TestApps apps = new TestApps();

	private final Queue<List<String>> transactions = new ConcurrentLinkedQueue<>();

	private ConfigurableApplicationContext app;

	@BeforeEach
	void start() {
		app = apps.app(Counted.class)
			.withBean("recorder", new Recorder(transactions))
			.with("spring.quartz.auto-startup=false", "spring.quartz.properties.org.quartz.threadPool.threadCount=20")
			.start();
	}

	@Test
	void enqueueingOneRunIsOneStatement() {
		app.getBean(Jobs.class).enqueue(new Ping(0));
		assertThat(sizesOf("'SIMPLE', r.due")).containsExactly(1);
	}

	@Test
	void enqueueingThousandsIsOneStatementInOneTransaction() {
		enqueueAll();
		assertThat(sizesOf("'SIMPLE', r.due")).containsExactly(3);
	}

	@Test
	void claimsAndCompletionsTakeTheSameStatementsForAnyNumberOfRuns() throws SchedulerException {
		enqueueAll();
		drain();
		// The last claim also asks when to look again.
		assertThat(sizesOf("'EXECUTING', *")).isNotEmpty().isSubsetOf(6, 7);
		assertThat(sizesOf("INSERT INTO \"public\".qrtz_HISTORY")).containsOnly(7);
	}

	@Test
	void plainTriggersAreClaimedInSetsToo() throws SchedulerException {
		JobDetail job = JobBuilder.newJob(Plain.class).withIdentity("plain").storeDurably().build();
		app.getBean(Scheduler.class)
			.scheduleJob(job,
					IntStream.range(0, RUNS)
						.mapToObj((i) -> TriggerBuilder.newTrigger().forJob(job).build())
						.collect(Collectors.toSet()),
					false);
		drain();
		assertThat(sizesOf("'EXECUTING', *")).isNotEmpty().isSubsetOf(6, 7, 8);
		assertThat(sizesOf("SET state = 'EXECUTING'")).isSubsetOf(3);
		// One more than for a queued run: whether the job goes with its last trigger.
		assertThat(sizesOf("INSERT INTO \"public\".qrtz_HISTORY")).containsOnly(8);
	}

	private void enqueueAll() {
		app.getBean(Jobs.class).enqueueAll(IntStream.range(0, RUNS).mapToObj(Ping::new).toList());
	}

	private void drain() throws SchedulerException {
		app.getBean(Scheduler.class).start();
		await().atMost(Duration.ofMinutes(1))
			.until(() -> apps.sql().queryForObject("SELECT count(*) FROM qrtz_history", Integer.class) == RUNS);
		// Batches of one would pass the other checks. They take thirteen statements a
		// run.
		assertThat(transactions.stream().mapToInt(List::size).sum()).isLessThan(3 * RUNS);
	}

	/** Returns the number of statements in each transaction that has this text. */
	private List<Integer> sizesOf(String text) {
		return transactions.stream()
			.filter((statements) -> statements.stream().anyMatch((sql) -> sql.contains(text)))
			.map(List::size)
			.toList();
	}

	record Ping(int number) {
	}

	static class Plain implements Job {

		@Override
		public void execute(JobExecutionContext context) {
		}

	}

	record Recorder(Queue<List<String>> transactions) {

		/** Records what is prepared and committed until the connection goes back. */
		Connection record(Connection connection) {
			List<String> statements = new ArrayList<>();
			ProxyFactory proxy = new ProxyFactory(Connection.class, (MethodInterceptor) (call) -> {
				Object result = AopUtils.invokeJoinpointUsingReflection(connection, call.getMethod(),
						call.getArguments());
				switch (call.getMethod().getName()) {
					case "prepareStatement" -> statements.add((String) call.getArguments()[0]);
					case "commit" -> statements.add("COMMIT");
					case "close" -> {
						// A transaction that gave up on a lock is shorter, and is tried
						// again.
						if (statements.size() == 1 || statements.contains("COMMIT")) {
							transactions.add(statements);
						}
					}
					default -> {
					}
				}
				return result;
			});
			return (Connection) proxy.getProxy();
		}

	}

	static class Counted {

		@Bean(defaultCandidate = false)
		@QuartzDataSource
		DataSource counted(DataSource application, Recorder recorder) {
			return new DelegatingDataSource(application) {
				@Override
				public Connection getConnection() throws SQLException {
					return recorder.record(super.getConnection());
				}
			};
		}

		@QuartzJob(name = "ping")
		void ping(Ping ping) {
		}

	}

}
