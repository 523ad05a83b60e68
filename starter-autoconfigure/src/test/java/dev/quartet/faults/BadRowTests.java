package dev.quartet.faults;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

import com.tngtech.archunit.base.DescribedPredicate;
import dev.quartet.Attempt;
import dev.quartet.Outcome;
import dev.quartet.faults.Workload.Task;
import dev.quartet.testbed.Database;
import dev.quartet.testbed.JavaProcess;
import dev.quartet.testbed.TestPostgres;
import org.assertj.core.groups.Tuple;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.quartz.DisallowConcurrentExecution;
import org.quartz.Job;
import org.quartz.JobBuilder;
import org.quartz.JobDataMap;
import org.quartz.JobExecutionContext;
import org.quartz.JobExecutionException;
import org.quartz.JobKey;
import org.quartz.PersistJobDataAfterExecution;
import org.quartz.Trigger;
import org.quartz.TriggerBuilder;
import org.quartz.TriggerKey;
import org.quartz.listeners.JobListenerSupport;

import org.springframework.util.Assert;
import org.springframework.util.SerializationUtils;

import static dev.quartet.faults.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

@Tag("slow")
class BadRowTests {

	@AutoClose
	private final TestCluster cluster = TestCluster.withQuickTimings();

	private final Database database = TestPostgres.newDatabase();

	private final String[] direct = database.properties();

	private final Observer observer = new Observer(database);

	@Scenario
	void triggersThatCannotBeReadGoToErrorWithTheirCauseWhileOthersFire() throws Exception {
		LocalNode node = cluster.embed("node", direct).standBy();
		JobKey job = node.add(JobBuilder.newJob(Workload.Plain.class), "plain");
		Map<String, String> causes = Map.of("garbage", "neither serialized nor", "no-detail", "no detail row",
				"no-calendar", "does not exist", "huge", "OutOfMemoryError");
		for (String name : causes.keySet()) {
			node.scheduler().scheduleJob(now(name, job).build());
		}
		node.scheduler().scheduleJob(now("good", job).build());
		observer.sql().update("UPDATE qrtz_triggers SET job_data = 'garbage' WHERE trigger_name = 'garbage'");
		observer.sql().update("DELETE FROM qrtz_simple_triggers WHERE trigger_name = 'no-detail'");
		observer.sql().update("UPDATE qrtz_triggers SET calendar_name = 'gone' WHERE trigger_name = 'no-calendar'");
		observer.sql()
			.update("UPDATE qrtz_triggers SET job_data = ? WHERE trigger_name = 'huge'",
					(Object) arrayWithACorruptLength());

		node.resume();

		cluster.awaitReturn("plain", 1);
		for (Map.Entry<String, String> bad : causes.entrySet()) {
			eventually().until(
					() -> node.scheduler().getTriggerState(new TriggerKey(bad.getKey())) == Trigger.TriggerState.ERROR);
			assertThat(errorsOf(bad.getKey())).singleElement().asString().contains(bad.getValue());
		}
		assertThat(cluster.ledger().visits()).hasSize(1);
	}

	@Scenario
	void jobWhoseSuperclassIsMissingIsLeftToANodeThatHasIt() throws Exception {
		LocalNode able = cluster.embed("able", direct).standBy();
		able.add(JobBuilder.newJob(NeedsALibrary.class), "needy");
		String needy = able.jobs().trigger("needy").id();
		JavaProcess lacking = cluster.fork("lacking", direct);

		lacking.awaitOutput("NoClassDefFoundError", TestCluster.PATIENCE);
		assertThat(cluster.awaitReturn(able.enqueue(new Task(0)), 1).node()).isEqualTo("lacking");
		able.resume();

		assertThat(able.awaitEnd(needy)).extracting(Attempt::node, Attempt::outcome)
			.containsExactly(Tuple.tuple("able", Outcome.SUCCEEDED));
		assertThat(lacking.output()).containsOnlyOnce("leaves its jobs to other nodes");
	}

	@Scenario
	void jobThatLeavesUnserializableDataFailsWithTheKeyAndIsReleased() throws Exception {
		LocalNode node = cluster.embed("node", direct);
		node.add(JobBuilder.newJob(KeepsASocket.class), "keeper");

		for (String run : List.of(node.jobs().trigger("keeper").id(), node.jobs().trigger("keeper").id())) {
			Attempt attempt = node.awaitEnd(run).get(0);
			assertThat(attempt.outcome()).isEqualTo(Outcome.FAILED);
			assertThat(attempt.error()).contains("'socket'");
		}
	}

	@Scenario
	void jobThatSpoilsItsTriggersDataAndFailsIsReleased() throws Exception {
		LocalNode node = cluster.embed("node", direct);
		JobKey job = node.add(JobBuilder.newJob(SpoilsAList.class), "spoiler");

		for (String name : List.of("first", "second")) {
			node.scheduler()
				.scheduleJob(now(name, job).usingJobData(new JobDataMap(Map.of("seen", new ArrayList<>()))).build());
		}

		assertThat(observer.check(cluster.ledger(), List.of())).isEmpty();
		assertThat(errorsOf("second")).singleElement().asString().contains("'seen'", "The job's own failure");
	}

	@Scenario
	void triggersStuckWithNoOwnerAreRepairedAndReported() throws Exception {
		LocalNode client = cluster.embed("client", direct, TestCluster.IDLE, "spring.quartz.auto-startup=false");
		JobKey job = client.add(JobBuilder.newJob(Workload.PlainSerial.class), "plain-serial");
		for (String state : List.of("ACQUIRED", "BLOCKED", "PAUSED_BLOCKED")) {
			client.scheduler().scheduleJob(now(state, job).build());
		}
		observer.sql().update("UPDATE qrtz_triggers SET trigger_state = trigger_name");

		JavaProcess node = cluster.fork("node", direct);

		node.awaitOutput("Repaired 3 triggers", TestCluster.PATIENCE);
		assertThat(observer.check(cluster.ledger(), List.of())).isEmpty();
		assertThat(cluster.ledger().visits()).hasSize(2);
		assertThat(client.scheduler().getTriggerState(new TriggerKey("PAUSED_BLOCKED")))
			.isEqualTo(Trigger.TriggerState.PAUSED);
	}

	@Scenario
	void listenerThatThrowsIsReportedAndBlocksNothing() throws Exception {
		LocalNode node = cluster.embed("node", direct);
		node.add(JobBuilder.newJob(Workload.PlainSerial.class), "plain-serial");
		node.scheduler().getListenerManager().addJobListener(new FailsTwice());

		Attempt before = node.awaitEnd(node.jobs().trigger("plain-serial").id()).get(0);
		List<Outcome> after = node.awaitOutcomes(node.jobs().trigger("plain-serial").id());
		List<Outcome> healthy = node.awaitOutcomes(node.jobs().trigger("plain-serial").id());

		assertThat(before.outcome()).isEqualTo(Outcome.FAILED);
		assertThat(before.error()).contains("before the job");
		assertThat(after).containsExactly(Outcome.SUCCEEDED);
		assertThat(healthy).containsExactly(Outcome.SUCCEEDED);
		assertThat(cluster.ledger().visits()).hasSize(2);
	}

	private List<String> errorsOf(String trigger) {
		return observer.sql()
			.queryForList("SELECT error FROM qrtz_history WHERE trigger_name = ?", String.class, trigger);
	}

	private static TriggerBuilder<Trigger> now(String name, JobKey job) {
		return TriggerBuilder.newTrigger().withIdentity(name).forJob(job);
	}

	private static byte[] arrayWithACorruptLength() {
		byte[] empty = SerializationUtils.serialize(new long[0]);
		return ByteBuffer.wrap(empty).putInt(empty.length - Integer.BYTES, Integer.MAX_VALUE).array();
	}

	/** Nodes in a process of their own don't have ArchUnit. */
	public static class NeedsALibrary extends DescribedPredicate<Object> implements Job {

		public NeedsALibrary() {
			super("a job");
		}

		@Override
		public boolean test(Object value) {
			return true;
		}

		@Override
		public void execute(JobExecutionContext context) {
		}

	}

	@DisallowConcurrentExecution
	@PersistJobDataAfterExecution
	public static class KeepsASocket implements Job {

		@Override
		public void execute(JobExecutionContext context) {
			context.getJobDetail().getJobDataMap().put("socket", new Object());
		}

	}

	@DisallowConcurrentExecution
	public static class SpoilsAList implements Job {

		@Override
		@SuppressWarnings("unchecked")
		public void execute(JobExecutionContext context) throws JobExecutionException {
			((List<Object>) context.getMergedJobDataMap().get("seen")).add(new Object());
			throw new JobExecutionException("The job's own failure");
		}

	}

	private static final class FailsTwice extends JobListenerSupport {

		private final AtomicInteger calls = new AtomicInteger();

		@Override
		public String getName() {
			return "fails-twice";
		}

		@Override
		public void jobToBeExecuted(JobExecutionContext context) {
			Assert.state(calls.incrementAndGet() != 1, "before the job");
		}

		@Override
		public void jobWasExecuted(JobExecutionContext context, JobExecutionException failure) {
			if (calls.get() == 2) {
				throw new AssertionError("after the job");
			}
		}

	}

}
