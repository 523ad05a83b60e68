package dev.quartet.upgrade;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

import dev.quartet.Attempt;
import dev.quartet.Jobs;
import dev.quartet.Outcome;
import dev.quartet.Run;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.quartz.JobKey;
import org.quartz.Scheduler;
import org.quartz.SchedulerException;
import org.quartz.Trigger;
import org.quartz.impl.matchers.GroupMatcher;

import static dev.quartet.upgrade.MixedCluster.awaitEnd;
import static dev.quartet.upgrade.MixedCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

/** An upgrade by stop and start, from the data of a released node that was killed. */
@Tag("extended")
class RestartTests {

	private final Journal journal = new Journal();

	private Dump.Restored database;

	private String schedulerName;

	private ShopNode node;

	private Jobs jobs;

	private Scheduler scheduler;

	@AfterEach
	void close() throws Exception {
		if (node != null) {
			node.close();
		}
		if (database != null) {
			database.close();
		}
	}

	static Stream<Arguments> dumpsAndFormats() {
		return Stream.of(Dump.values())
			.flatMap((dump) -> Stream.of(Arguments.of(dump, ReleasedData.SERIALIZED),
					Arguments.of(dump, ReleasedData.PROPERTIES)));
	}

	@ParameterizedTest
	@MethodSource("dumpsAndFormats")
	void runsHistoryPausesAndDeclarationsCarryOver(Dump dump, String name) throws Exception {
		restore(dump, name);
		List<Map<String, Object>> declarations = declarations();
		start();

		assertDueRunsStart();
		assertHistoryIsKept();
		assertPausesHold();
		assertWaitingRunsKeepTheirTimesAndKeys();
		assertFailedRunsCanBeRetried();
		assertPausedRunsStartWhenResumed();

		assertThat(declarations()).isNotEmpty().isEqualTo(declarations);
		assertThat(journal.all(Journal.Kind.BEGAN)).map(Journal.Event::runId).doesNotHaveDuplicates().hasSize(15);
		assertThat(count("QRTZ_RUNS") + count("QRTZ_RUN_KEYS") + count("QRTZ_FIRED_TRIGGERS")).isZero();
		assertThat(count("QRTZ_TRIGGERS")).as("the two schedules").isEqualTo(2);
	}

	@ParameterizedTest
	@EnumSource
	void pauseOfEverythingCarriesOver(Dump dump) throws Exception {
		restore(dump, ReleasedData.ALL_PAUSED);
		start();
		String added = jobs.enqueue(new Shop.Mail("added")).id();
		eventually().until(() -> count("QRTZ_RUNS") == 3);

		scheduler.resumeJob(Shop.ARCHIVE);
		awaitEnd(jobs, jobs.enqueue(new Shop.Archive("resumed")).id());
		assertThat(journal.all(Journal.Kind.BEGAN)).map(Journal.Event::text).containsExactly("resumed");

		scheduler.resumeAll();
		assertRuns("before", "before", 1);
		assertRuns("after", "after", 1);
		assertThat(awaitEnd(jobs, added).outcome()).contains(Outcome.SUCCEEDED);
	}

	private void assertDueRunsStart() {
		assertRuns("queued", ReleasedData.AWKWARD, 1);
		assertRuns("behind", "behind", 1);
		assertRuns("running", "block transfer", 2);
		assertThat(awaitEnd(jobs, id("running")).attempts()).extracting(Attempt::node, Attempt::outcome)
			.containsExactly(tuple(ReleasedData.NODE, Outcome.ABANDONED), tuple("upgraded", Outcome.SUCCEEDED));
		for (String fired : List.of("fired", "fired plain")) {
			assertThat(awaitEnd(jobs, id(fired)).attempts()).map(Attempt::outcome)
				.containsExactly(Outcome.ABANDONED, Outcome.SUCCEEDED);
		}
	}

	private void assertHistoryIsKept() {
		assertThat(find("succeeded").attempts()).extracting(Attempt::node, Attempt::outcome)
			.containsExactly(tuple(ReleasedData.NODE, Outcome.SUCCEEDED));
		assertThat(find("cancelled").outcome()).contains(Outcome.CANCELLED);
		assertThat(find("error").outcome()).contains(Outcome.FAILED);
		assertThat(find("failed").outcome()).contains(Outcome.FAILED);
		assertThat(find("failed").attempts().get(0).error()).contains("The first attempt fails");
	}

	private void assertPausesHold() throws SchedulerException {
		// The delayed and the retrying run, and the four that a job's or group's pause
		// holds.
		eventually().until(() -> count("QRTZ_RUNS") == 6);
		awaitEnd(jobs, jobs.enqueue(new Shop.Mail("new")).id());
		for (String label : List.of("paused run", "before job pause", "after job pause", "before group pause",
				"after group pause")) {
			assertThat(find(label)).as(label).returns(Run.State.QUEUED, Run::state).returns(List.of(), Run::attempts);
		}
		Trigger tick = scheduler.getTriggersOfJob(new JobKey("tick")).get(0);
		assertThat(scheduler.getTriggerState(tick.getKey())).isEqualTo(Trigger.TriggerState.PAUSED);
	}

	private void assertWaitingRunsKeepTheirTimesAndKeys() {
		assertThat(find("delayed").dueAt()).isEqualTo(ShopNode.LATER);
		assertThat(find("retrying").dueAt()).isAfter(ShopNode.LATER);
		assertThat(jobs.enqueue(new Shop.Mail("other"), "delayed").id()).isEqualTo(id("delayed"));
		assertThat(jobs.enqueue(new Shop.Sync("other"), "retrying").id()).isEqualTo(id("retrying"));
		assertThat(database.sql()
			.queryForList("SELECT priority, failures FROM QRTZ_RUNS WHERE job_name = 'sync' AND sched_name = ?",
					schedulerName))
			.extracting((row) -> row.get("priority"), (row) -> row.get("failures"))
			.containsExactly(tuple(7, 1));

		assertThat(jobs.cancel(id("delayed"))).isTrue();
		jobs.retry(id("delayed"));
		assertRuns("delayed", "delayed", 2);
		database.sql()
			.update("UPDATE QRTZ_RUNS SET due_at = 1 WHERE job_name = 'sync' AND sched_name = ?", schedulerName);
		assertRuns("retrying", "fail once", 2);
		assertThat(find("retrying").attempts()).map(Attempt::scheduledAt)
			.containsOnly(find("retrying").attempts().get(0).scheduledAt());
	}

	private void assertFailedRunsCanBeRetried() {
		jobs.retry(id("failed"));
		assertRuns("failed", "fail for good", 2);
		jobs.retry(id("error"));
		assertThat(awaitEnd(jobs, id("error")).outcome()).contains(Outcome.SUCCEEDED);
		assertThat(journal.calls(id("error"))).extracting(Journal.Event::text, Journal.Event::trace)
			.containsExactly(tuple("error", ReleasedData.NODE));
	}

	private void assertPausedRunsStartWhenResumed() throws SchedulerException {
		scheduler.resumeTrigger(ReleasedData.triggerOf(id("paused run")));
		assertRuns("paused run", "paused run", 1);
		scheduler.resumeJob(Shop.ARCHIVE);
		assertRuns("before job pause", "before", 1);
		assertRuns("after job pause", "after", 1);
		scheduler.resumeJobs(GroupMatcher.jobGroupEquals(Shop.EXPORT.getGroup()));
		assertRuns("before group pause", "export", 1);
		assertRuns("after group pause", "export", 1);
	}

	/** Waits for a run's success, and checks what its job was given. */
	private void assertRuns(String label, String payload, int attempt) {
		assertThat(awaitEnd(jobs, id(label)).outcome()).as(label).contains(Outcome.SUCCEEDED);
		assertThat(journal.calls(id(label))).as(label)
			.extracting(Journal.Event::text, Journal.Event::attempt, Journal.Event::trace)
			.containsExactly(tuple(payload, attempt, ReleasedData.NODE));
	}

	private void restore(Dump dump, String name) throws Exception {
		database = dump.restore();
		schedulerName = name;
	}

	private void start() {
		node = database.start(journal, schedulerName, "quartet.cluster.poll-interval=250ms");
		jobs = node.jobs();
		scheduler = node.scheduler();
	}

	private List<Map<String, Object>> declarations() {
		List<Map<String, Object>> rows = new ArrayList<>(database.sql().queryForList("""
				SELECT kind, item_group, item_name, fingerprint, declared_at, orphaned_at FROM QRTZ_DECLARATIONS
				WHERE sched_name = ? ORDER BY kind, item_group, item_name""", schedulerName));
		rows.addAll(database.sql().queryForList("""
				SELECT trigger_name, trigger_state, start_time, next_fire_time FROM QRTZ_TRIGGERS
				WHERE sched_name = ? AND trigger_type = 'CRON' ORDER BY trigger_name""", schedulerName));
		return rows;
	}

	private Run find(String label) {
		return jobs.find(id(label)).orElseThrow();
	}

	private String id(String label) {
		return database.sql()
			.queryForObject("SELECT id FROM named_runs WHERE scheduler = ? AND name = ?", String.class, schedulerName,
					label);
	}

	private int count(String table) {
		return database.sql()
			.queryForObject("SELECT count(*) FROM " + table + " WHERE sched_name = ?", Integer.class, schedulerName);
	}

}
