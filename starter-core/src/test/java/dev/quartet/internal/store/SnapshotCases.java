package dev.quartet.internal.store;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;

import dev.quartet.Outcome;
import dev.quartet.internal.run.QueuedRun;
import dev.quartet.internal.run.RunIds;
import org.junit.jupiter.api.Test;
import org.quartz.JobDetail;
import org.quartz.JobKey;
import org.quartz.ObjectAlreadyExistsException;
import org.quartz.Scheduler;
import org.quartz.SimpleTrigger;
import org.quartz.Trigger;
import org.quartz.TriggerKey;
import org.quartz.impl.calendar.BaseCalendar;

import static dev.quartet.internal.store.LockCases.enqueue;
import static dev.quartet.internal.store.LockCases.run;
import static dev.quartet.internal.store.Samples.hourly;
import static dev.quartet.internal.store.Samples.job;
import static dev.quartet.internal.store.Samples.justNow;
import static dev.quartet.internal.store.Samples.once;
import static dev.quartet.internal.store.Samples.tomorrow;
import static dev.quartet.internal.store.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

/**
 * Calls in a REPEATABLE READ transaction on MySQL and MariaDB. They act on the latest
 * rows, whatever the transaction's snapshot shows, and lock no gaps.
 */
interface SnapshotCases extends Cases {

	@Test
	default void jobIsDeletedWithTriggersThatAreNewerThanTheSnapshot() throws Exception {
		Scheduler scheduler = cluster().node().scheduler();
		try (OpenTransaction open = new OpenTransaction(cluster())) {
			JobDetail job = job("report");
			scheduler.scheduleJob(job, once("new", job));
			assertThat(open.get(() -> scheduler.checkExists(job.getKey()))).as("in the snapshot").isFalse();
			assertThat(open.get(() -> scheduler.deleteJob(job.getKey()))).isTrue();
			open.commit();
		}
		assertThat(cluster().rows("JOB_DETAILS") + cluster().rows("TRIGGERS") + detailRows()).isZero();
	}

	@Test
	default void nonDurableJobStaysForATriggerThatIsNewerThanTheSnapshot() throws Exception {
		Scheduler scheduler = cluster().node().scheduler();
		JobDetail job = job("report").getJobBuilder().storeDurably(false).build();
		scheduler.scheduleJob(job, once("old", job));
		try (OpenTransaction open = new OpenTransaction(cluster())) {
			scheduler.scheduleJob(once("new", job));
			open.run(() -> scheduler.unscheduleJob(new TriggerKey("old")));
			assertThat(open.get(() -> scheduler.checkExists(job.getKey()))).isTrue();
			open.run(() -> scheduler.unscheduleJob(new TriggerKey("new")));
			open.commit();
		}
		assertThat(cluster().rows("JOB_DETAILS") + cluster().rows("TRIGGERS")).isZero();
	}

	@Test
	default void jobIsDeletedWithRunsThatAreNewerThanTheSnapshot() throws Exception {
		TestNode node = cluster().node();
		JobDetail job = job("report");
		node.scheduler().addJob(job, false);
		try (OpenTransaction open = new OpenTransaction(cluster())) {
			String id = node.enqueueUnique(run(job), "key");
			open.run(() -> node.scheduler().deleteJob(job.getKey()));
			open.commit();
			node.awaitOutcome(id, Outcome.CANCELLED);
		}
		assertThat(cluster().queuedRuns() + cluster().rows("RUN_KEYS")).isZero();
	}

	@Test
	default void storingGoesByWhatExistsNow() throws Exception {
		TestNode node = cluster().node();
		Scheduler scheduler = node.scheduler();
		JobDetail gone = job("gone");
		JobDetail added = job("added");
		scheduler.scheduleJob(gone, once("gone", gone));
		QueuedRun former = run(gone);
		node.enqueueUnique(former, "key");
		try (OpenTransaction open = new OpenTransaction(cluster())) {
			scheduler.deleteJob(gone.getKey());
			scheduler.scheduleJob(added, once("added", added));
			String holder = node.enqueueUnique(run(added), "key");
			QueuedRun fresh = run(gone);
			open.run(() -> {
				scheduler.scheduleJob(gone, once("gone", gone));
				assertThatThrownBy(() -> scheduler.addJob(added, false))
					.isInstanceOf(ObjectAlreadyExistsException.class);
				scheduler.scheduleJob(added, Set.of(once("added", added)), true);
				assertThat(node.enqueueUnique(run(added), "key")).isEqualTo(holder);
				assertThat(node.enqueueUnique(fresh, "key")).isEqualTo(fresh.id());
			});
			open.commit();
		}
		assertThat(cluster().rows("TRIGGERS", "trigger_group = 'DEFAULT'")).isEqualTo(2);
		assertThat(cluster().queuedRuns()).isEqualTo(2);
	}

	@Test
	default void pauseThatIsNewerThanTheSnapshotHoldsAndIsLifted() throws Exception {
		TestNode node = cluster().node();
		JobDetail job = job("report");
		node.scheduler().addJob(job, false);
		try (OpenTransaction open = new OpenTransaction(cluster())) {
			node.scheduler().pauseAll();
			node.scheduler().scheduleJob(hourly("theirs", "other", job, tomorrow()));
			open.run(() -> {
				enqueue(node, job);
				node.scheduler().scheduleJob(once("ours", job));
				assertThat(cluster().rows("TRIGGERS", "trigger_name = 'ours' AND trigger_state = 'PAUSED'")).isOne();
				node.scheduler().resumeAll();
			});
			open.commit();
		}
		assertThat(cluster().rows("TRIGGERS", "trigger_state <> 'WAITING'") + cluster().rows("PAUSED_TRIGGER_GRPS"))
			.isZero();
		node.scheduler().start();
		assertThat(ledger().awaitRuns(2)).map((run) -> run.trigger().getGroup())
			.containsExactlyInAnyOrder(Scheduler.DEFAULT_GROUP, QueuedRun.GROUP);
	}

	@Test
	default void runThatStartedAfterTheSnapshotIsCancelled() throws Exception {
		TestNode node = cluster().node();
		JobDetail job = job("report");
		node.scheduler().addJob(job, false);
		QueuedRun run = enqueue(node, job);
		try (OpenTransaction open = new OpenTransaction(cluster())) {
			node.fireOne();
			assertThat(open.get(() -> node.runs().cancel(run.id()))).isTrue();
			open.commit();
		}
		assertThat(cluster().rows("RUN_NOTES", "is_cancelled")).isOne();
		node.crash();
	}

	@Test
	default void changedCalendarDoesNotBringBackATimeThatFiredAfterTheSnapshot() throws Exception {
		TestNode node = cluster().node();
		Scheduler scheduler = node.scheduler();
		JobDetail job = job("report");
		Trigger trigger = hourly("hourly", "any", job, justNow()).getTriggerBuilder()
			.modifiedByCalendar("days")
			.build();
		scheduler.addCalendar("days", new BaseCalendar(), false, false);
		scheduler.scheduleJob(job, trigger);
		try (OpenTransaction open = new OpenTransaction(cluster())) {
			scheduler.start();
			ledger().awaitRuns(1);
			open.run(() -> scheduler.addCalendar("days", new BaseCalendar(), true, true));
			open.commit();
		}
		assertThat(((SimpleTrigger) scheduler.getTrigger(trigger.getKey())).getTimesTriggered()).isOne();
		assertThat(scheduler.getTrigger(trigger.getKey()).getPreviousFireTime()).isEqualTo(trigger.getStartTime());
	}

	@Test
	default void deletingAndCancellingLockNoGaps() throws Exception {
		TestNode node = cluster().startedNode();
		Scheduler scheduler = node.scheduler();
		// With this prefix, no other test's job sorts between the neighbours.
		String prefix = scheduler.getSchedulerName();
		JobDetail doomed = job(prefix + "doomed");
		scheduler.scheduleJob(doomed, hourly("doomed", Scheduler.DEFAULT_GROUP, doomed, tomorrow()));
		try (OpenTransaction open = new OpenTransaction(cluster())) {
			open.run(() -> {
				scheduler.deleteJob(doomed.getKey());
				scheduler.deleteJob(new JobKey(prefix + "missing"));
				scheduler.unscheduleJob(new TriggerKey("absent"));
				scheduler.resumeJob(new JobKey(prefix + "missing"));
				node.runs().cancel(RunIds.next());
			});
			for (String neighbour : List.of("a", "z")) {
				// MariaDB also locks the gap before the job's entry in a secondary index.
				JobDetail job = job(prefix + (cluster().database().isMariaDb() ? "e" : "") + neighbour);
				scheduler.scheduleJob(job, once(neighbour, job));
				scheduler.scheduleJobs(Map.of(job, Set.copyOf(Samples.everyType(job, tomorrow(), null))), true);
				enqueue(node, job);
			}
			eventually().until(() -> cluster().rows("HISTORY") == 4);
			scheduler.pauseJob(new JobKey(prefix + "z"));
		}
	}

	@Test
	default void victimOfADeadlockCannotCommitWhatFollowed() throws Exception {
		Scheduler scheduler = cluster().node().scheduler();
		JobDetail job = job("report");
		scheduler.scheduleJob(job, Set.of(once("a", job), once("b", job)), false);
		try (OpenTransaction one = new OpenTransaction(cluster());
				OpenTransaction two = new OpenTransaction(cluster())) {
			one.run(() -> scheduler.pauseTrigger(new TriggerKey("a")));
			two.run(() -> scheduler.pauseTrigger(new TriggerKey("b")));
			Future<Throwable> first = one
				.start(() -> catchThrowable(() -> scheduler.pauseTrigger(new TriggerKey("b"))));
			Throwable second = two.get(() -> catchThrowable(() -> scheduler.pauseTrigger(new TriggerKey("a"))));
			assertThat(first.get() == null).isNotEqualTo(second == null);
			assertThatThrownBy(((second != null) ? two : one)::commit).hasMessageContaining("has rolled it back");
		}
	}

}
