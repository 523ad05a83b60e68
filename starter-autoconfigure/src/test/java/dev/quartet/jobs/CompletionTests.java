package dev.quartet.jobs;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Date;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;

import dev.quartet.JobContext;
import dev.quartet.Jobs;
import dev.quartet.Outcome;
import dev.quartet.QuartzJob;
import dev.quartet.RunHandle;
import dev.quartet.RunResult;
import dev.quartet.autoconfigure.TestApps;
import dev.quartet.internal.engine.Engine;
import dev.quartet.internal.execution.ActiveRun;
import dev.quartet.testbed.JavaProcess;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.quartz.JobBuilder;
import org.quartz.SchedulerException;
import org.quartz.Trigger;
import org.quartz.TriggerBuilder;
import org.quartz.listeners.TriggerListenerSupport;

import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.scheduling.SchedulingException;
import org.springframework.transaction.support.TransactionTemplate;

import static dev.quartet.jobs.Support.patiently;
import static dev.quartet.jobs.Support.resultOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/** Attempts whose results the database refuses, or that strain the node's memory. */
@Tag("slow")
class CompletionTests {

	private static final String REFUSE = """
			CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''refused''; END';
			CREATE TRIGGER refuse BEFORE INSERT ON qrtz_history FOR EACH ROW WHEN (%s) EXECUTE FUNCTION refuse()""";

	@RegisterExtension
	final TestApps apps = new TestApps();

	@Test
	void textOutsideTheDatabasesEncodingEndsItsRun() throws SchedulerException {
		String name = apps.database().name() + "_latin1";
		apps.sql().execute("CREATE DATABASE " + name + " TEMPLATE template0 ENCODING 'LATIN1'");
		ConfigurableApplicationContext app = apps.app(Texts.class)
			.with("spring.datasource.url=" + apps.database().url().replace(apps.database().name(), name))
			.start();
		Jobs jobs = Support.jobs(app);

		RunHandle returned = jobs.enqueue(new Returned("Győr"));
		RunHandle thrown = jobs.enqueue(new Thrown("Győr"));
		RunHandle reported = jobs.enqueue(new Reported("Győr"));

		resultOf(returned);
		// A second wait reads what the database holds.
		assertThat(resultOf(returned).value(String.class)).isEqualTo("Győr");
		resultOf(thrown);
		assertThat(Support.lookUp(jobs, thrown).attempts().get(0).error()).contains("Gy\\u0151r");
		patiently().until(() -> Support.lookUp(jobs, reported).progress() != null);
		jobs.cancel(reported.id());
		assertThat(resultOf(reported).outcome()).isEqualTo(Outcome.CANCELLED);
	}

	@Test
	void resultThatTheDatabaseRefusesIsLeftOutAndTheRunEnds() {
		Jobs jobs = Support.jobs(apps.app(Texts.class).start());
		apps.sql().execute(REFUSE.formatted("NEW.result LIKE '%secret%' OR NEW.error LIKE '%secret%'"));

		RunHandle returned = jobs.enqueue(new Returned("secret"));
		RunHandle thrown = jobs.enqueue(new Thrown("secret"));

		assertThat(resultOf(jobs.enqueue(new Returned("plain"))).value(String.class)).isEqualTo("plain");
		assertThat(resultOf(returned).outcome()).isEqualTo(Outcome.SUCCEEDED);
		assertThatIllegalStateException().isThrownBy(() -> resultOf(returned).value(String.class))
			.withMessageContaining("The database refused");
		assertThat(resultOf(thrown).outcome()).isEqualTo(Outcome.FAILED);
	}

	@Test
	void nodeThatCannotCompleteRunsStopsClaimingIsDownAndLosesNothing() throws Exception {
		ConfigurableApplicationContext app = apps.app(Texts.class).with("quartet.cluster.grace=3s").start();
		HealthIndicator health = app.getBean("quartetHealthIndicator", HealthIndicator.class);
		apps.sql().execute(REFUSE.formatted("true"));

		List<RunHandle> runs = Support.jobs(app).enqueueAll(Collections.nCopies(12_000, new Returned("kept")));

		patiently().until(() -> health.health().getStatus().equals(Status.DOWN)
				|| Support.count(apps.sql(), "qrtz_runs WHERE state = 'RUNNING'") == runs.size());
		assertThat(Support.count(apps.sql(), "qrtz_runs WHERE state = 'RUNNING'")).isLessThan(8_500);
		assertThat(health.health().getDetails().get("stalled").toString()).contains("completions");
		apps.sql().execute("DROP TRIGGER refuse ON qrtz_history");
		patiently().until(() -> Support.count(apps.sql(), "qrtz_history") == runs.size());
		assertThat(Support.count(apps.sql(), "qrtz_history WHERE result = '\"kept\"'")).isEqualTo(runs.size());
		patiently().until(() -> health.health().getStatus().equals(Status.UP));
	}

	@Test
	void nodeWhoseClaimsAreHeldUpByAListenerIsDown() throws Exception {
		ConfigurableApplicationContext app = apps.app(Texts.class).with("quartet.cluster.grace=1s").start();
		HealthIndicator health = app.getBean("quartetHealthIndicator", HealthIndicator.class);
		CompletableFuture<Void> release = new CompletableFuture<>();
		Support.scheduler(app).getListenerManager().addTriggerListener(new TriggerListenerSupport() {
			@Override
			public String getName() {
				return "stuck";
			}

			@Override
			public void triggerMisfired(Trigger trigger) {
				release.join();
			}
		});

		try {
			Support.scheduler(app)
				.scheduleJob(JobBuilder.newJob(NextTimeTests.Counted.class).build(),
						TriggerBuilder.newTrigger().startAt(Date.from(Instant.now().minusSeconds(600))).build());
			patiently().until(() -> String.valueOf(health.health().getDetails().get("stalled")).contains("dispatcher"));
			assertThat(health.health().getStatus()).isEqualTo(Status.DOWN);
		}
		finally {
			release.complete(null);
		}
		patiently().until(() -> health.health().getStatus().equals(Status.UP));
	}

	@Test
	void waitForARunThatWasPrunedFailsAndWaitForAnUncommittedOneDoesNot() {
		ConfigurableApplicationContext app = apps.app(Texts.class).start();
		Jobs jobs = Support.jobs(app);
		RunHandle pruned = jobs.enqueue(new Returned("gone"));
		resultOf(pruned);
		apps.sql().update("DELETE FROM qrtz_history");
		RunHandle later = jobs.schedule(new Returned("later"), Instant.now().plusSeconds(3_600));

		CompletableFuture<RunResult> queued = later.completion();
		CompletableFuture<RunResult> uncommitted = app.getBean(TransactionTemplate.class).execute((status) -> {
			CompletableFuture<RunResult> waiting = jobs.enqueue(new Returned("kept")).completion();
			assertThatThrownBy(() -> resultOf(pruned)).hasCauseInstanceOf(SchedulingException.class)
				.hasMessageContaining("no longer in the history");
			return waiting;
		});

		assertThat(uncommitted).succeedsWithin(Support.PATIENCE)
			.extracting(RunResult::outcome)
			.isEqualTo(Outcome.SUCCEEDED);
		assertThat(queued).isNotDone();
	}

	@Test
	void waitsForPrunedRunsFailOneAfterAnotherWithoutAPoll() {
		Jobs jobs = Support.jobs(apps.app(Texts.class).with("quartet.cluster.poll-interval=10m").start());
		List<RunHandle> pruned = jobs.enqueueAll(Collections.nCopies(4, new Returned("gone")));
		patiently().until(() -> Support.count(apps.sql(), "qrtz_history") == pruned.size());
		apps.sql().update("DELETE FROM qrtz_history");

		for (RunHandle run : pruned) {
			assertThat(run.completion()).failsWithin(Duration.ofSeconds(30))
				.withThrowableOfType(ExecutionException.class)
				.withMessageContaining("no longer in the history");
		}
	}

	/** With a pause of the polling for each run, this would take 100 s. */
	@Test
	void batchIsAwaitedRunByRunBesideALongWait() {
		Jobs jobs = Support.jobs(apps.app(Texts.class).start());
		CompletableFuture<RunResult> queued = jobs.schedule(new Returned("later"), Instant.now().plusSeconds(3_600))
			.completion();
		List<RunHandle> runs = jobs.enqueueAll(Collections.nCopies(5_000, new Returned("x")));
		patiently().until(() -> Support.count(apps.sql(), "qrtz_history") == runs.size());

		assertThat(CompletableFuture.supplyAsync(() -> runs.stream().map(Support::resultOf).toList()))
			.succeedsWithin(Duration.ofMinutes(1))
			.asInstanceOf(InstanceOfAssertFactories.list(RunResult.class))
			.extracting(RunResult::runId)
			.isEqualTo(runs.stream().map(RunHandle::id).toList());
		assertThat(queued).isNotDone();
	}

	@Test
	void largeResultsThatWaitForATransactionsLocksHoldUpNoOtherJob() {
		ConfigurableApplicationContext app = apps.app(Texts.class, Gated.class).with(Support.THREADS + 30).start();
		Jobs jobs = Support.jobs(app);
		List<RunHandle> large = jobs.enqueueAll(Collections.nCopies(20, new Gated.Task(1_000_000)));
		patiently().until(() -> Support.count(apps.sql(), "qrtz_runs WHERE state = 'RUNNING'") == large.size());

		app.getBean(TransactionTemplate.class).executeWithoutResult((status) -> {
			app.getBean(JdbcTemplate.class).queryForList("SELECT 1 FROM qrtz_runs FOR UPDATE");
			app.getBean(Gated.class).gate.complete(null);
			patiently()
				.until(() -> app.getBean(Engine.class).activeRuns().all().stream().allMatch(ActiveRun::hasEnded));
			assertThat(CompletableFuture.supplyAsync(() -> resultOf(jobs.enqueue(new Returned("other")))))
				.succeedsWithin(Support.PATIENCE);
		});

		assertThat(large).allMatch((run) -> resultOf(run).outcome() == Outcome.SUCCEEDED);
	}

	@Test
	void resultsThatALockHasSplitUpAreStoredTogetherOnceItIsGone() {
		int runs = 200;
		ConfigurableApplicationContext app = apps.app(Gated.class).with(Support.THREADS + runs).start();
		Support.jobs(app).enqueueAll(Collections.nCopies(runs, new Gated.Task(1)));
		patiently().until(() -> Support.count(apps.sql(), "qrtz_runs WHERE state = 'RUNNING'") == runs);

		app.getBean(TransactionTemplate.class).executeWithoutResult((status) -> {
			app.getBean(JdbcTemplate.class).queryForList("SELECT 1 FROM qrtz_runs FOR UPDATE");
			app.getBean(Gated.class).gate.complete(null);
			// Halving down to single results takes fewer tries than this.
			patiently().until(() -> Support.count(apps.sql(),
					"pg_stat_database WHERE datname = current_database() AND xact_rollback > " + 2 * runs) == 1);
		});

		patiently().until(() -> Support.count(apps.sql(), "qrtz_history") == runs);
		assertThat(Support.count(apps.sql(), "(SELECT DISTINCT xmin::text FROM qrtz_history) transactions"))
			.isLessThan(20);
	}

	@Test
	void largeResultsAndTheirWaitersFitASmallHeap() {
		try (JavaProcess node = Support.process(LargeResults.class)
			.lean()
			.jvmOptions("-Xmx160m", "-XX:+ExitOnOutOfMemoryError")
			.properties(apps.database().properties())
			.start()) {
			node.awaitOutput("Received " + LargeResults.RUNS * LargeResults.LENGTH + " characters, twice",
					Duration.ofMinutes(3));
			assertThat(Support.count(apps.sql(), "qrtz_history")).isEqualTo(LargeResults.RUNS);
		}
	}

	record Returned(String text) {
	}

	record Thrown(String text) {
	}

	record Reported(String text) {
	}

	static class Texts {

		@QuartzJob(name = "returned")
		String returned(Returned payload) {
			return payload.text();
		}

		@QuartzJob(name = "thrown", retries = 0)
		void thrown(Thrown payload) {
			throw new IllegalStateException(payload.text());
		}

		@QuartzJob(name = "reported")
		void reported(Reported payload, JobContext run) throws InterruptedException {
			run.progress(50, payload.text());
			new CountDownLatch(1).await();
		}

	}

	static class Gated {

		final CompletableFuture<Void> gate = new CompletableFuture<>();

		@QuartzJob(name = "gated")
		String run(Task task) {
			gate.join();
			return "x".repeat(task.length());
		}

		record Task(int length) {
		}

	}

	static class LargeResults {

		static final int RUNS = 400;

		static final int LENGTH = 1_000_000;

		@QuartzJob(name = "large")
		String large(Returned payload) {
			return payload.text().repeat(LENGTH);
		}

		@Bean
		ApplicationRunner waitForAll(Jobs jobs) {
			return (arguments) -> {
				List<RunHandle> runs = jobs.enqueueAll(Collections.nCopies(RUNS, new Returned("x")));
				// The second time, all runs have finished before anyone waits.
				long received = Math.min(receive(runs), receive(runs));
				System.out.println("Received " + received + " characters, twice");
			};
		}

		private static long receive(List<RunHandle> runs) {
			List<CompletableFuture<RunResult>> results = runs.stream().map(RunHandle::completion).toList();
			results.forEach(CompletableFuture::join);
			return results.stream().mapToLong((result) -> result.join().value(String.class).length()).sum();
		}

	}

}
