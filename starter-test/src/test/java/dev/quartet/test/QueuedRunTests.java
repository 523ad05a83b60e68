package dev.quartet.test;

import java.time.Duration;
import java.time.Instant;
import java.util.List;

import dev.quartet.Jobs;
import dev.quartet.Run;
import dev.quartet.RunOptions;
import dev.quartet.test.Shop.Poll;
import dev.quartet.test.Shop.Receipt;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.quartz.JobKey;
import org.quartz.Scheduler;
import org.quartz.TriggerBuilder;

import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.annotation.Import;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/**
 * The order, times and keys of queued runs.
 */
@SpringBootTest
@Import(TestSchedulerTests.Printer.class)
class QueuedRunTests {

	private static final Instant NOON = Instant.parse("2020-03-01T12:00:00Z");

	@Autowired
	TestScheduler scheduler;

	@Autowired
	Jobs jobs;

	@Autowired
	Scheduler quartz;

	@Autowired
	Shop shop;

	@BeforeEach
	void forget() {
		shop.done.clear();
	}

	@Test
	void triggerGoesFirstThenPriorityThenAge() throws Exception {
		scheduler.setTime(NOON);
		jobs.enqueue(new Receipt(5), RunOptions.at(NOON.minusSeconds(60)).priority(4));
		jobs.enqueue(new Receipt(4));
		jobs.enqueue(new Poll(3, 0), RunOptions.at(NOON.minusSeconds(10)));
		jobs.enqueue(new Receipt(2), RunOptions.at(NOON.minusSeconds(20)));
		jobs.enqueue(new Receipt(1), RunOptions.now().priority(1_000));
		quartz.scheduleJob(TriggerBuilder.newTrigger().forJob("invoices").withPriority(1).build());
		scheduler.runDue();
		assertThat(shop.done).containsExactly("invoices " + NOON, "receipt 1", "receipt 2", "poll 3", "receipt 4",
				"receipt 5");
	}

	@Test
	void priorityOrdersOnlyRunsThatAreDueTogether() {
		Instant two = Instant.parse("2020-03-01T02:00:00Z");
		scheduler.setTime(two.minusSeconds(60));
		jobs.enqueue(new Receipt(3), RunOptions.at(two));
		jobs.enqueue(new Receipt(2), RunOptions.at(two).priority(9));
		jobs.enqueue(new Receipt(1), RunOptions.at(two.minusMillis(1)).priority(1));
		scheduler.advanceTo(two);
		assertThat(shop.done).containsExactly("receipt 1", "invoices " + two, "receipt 2", "receipt 3");
	}

	@Test
	void delayCountsFromTheTestsClock() {
		scheduler.setTime(NOON);
		RunOptions options = RunOptions.after(Duration.ofMinutes(1));
		scheduler.advance(Duration.ofMinutes(1));
		jobs.enqueue(new Receipt(1), options);
		assertThat(scheduler.queued()).extracting(Run::dueAt).containsExactly(NOON.plusSeconds(120));
		assertThat(scheduler.advance(Duration.ofMillis(59_999))).isEmpty();
		assertThat(scheduler.advance(Duration.ofMillis(1))).hasSize(1);
	}

	@Test
	void delayIsExactWhileATimeFromTheSystemClockComesWhenExpected() {
		await().until(() -> Instant.now().isAfter(scheduler.now().plusMillis(20)));
		jobs.enqueue(new Receipt(1), RunOptions.after(Duration.ofMinutes(1).plusMillis(1)));
		jobs.enqueueAll(List.of(new Receipt(2), new Receipt(3)), RunOptions.at(Instant.now().plusSeconds(60)));
		scheduler.advance(Duration.ofMinutes(1));
		assertThat(shop.done).containsExactly("receipt 2", "receipt 3");
		assertThat(scheduler.advance(Duration.ofMillis(1))).hasSize(1);
	}

	@Test
	void runEnqueuesItsSuccessorUnderItsOwnKey() {
		scheduler.setTime(NOON);
		jobs.enqueue(new Poll(1, 0), "poll");
		assertThat(scheduler.advance(Duration.ofMinutes(2))).hasSize(3);
		assertThat(shop.done).containsExactly("poll 1", "poll 2", "poll 3");
	}

	@Test
	void followerIsListedAndWaitsThroughTheRetriesOfItsLeader() {
		scheduler.setTime(NOON);
		jobs.enqueue(new Poll(2, 1), "poll");
		assertThat(scheduler.advance(Duration.ofMinutes(4))).hasSize(1);
		assertThat(scheduler.queued(Poll.class)).containsExactly(new Poll(3, 0), new Poll(2, 1));
		scheduler.advance(Duration.ofMinutes(3));
		assertThat(shop.done).containsExactly("poll 2", "poll 3");
		assertThat(scheduler.queued()).isEmpty();
	}

	@RepeatedTest(2)
	void eachTestStartsWithoutFollowersOrResumedJobs() throws Exception {
		assertThat(scheduler.queued()).isEmpty();
		quartz.pauseAll();
		jobs.enqueue(new Poll(2, 1), "poll");
		assertThat(scheduler.runDue()).isEmpty();
		quartz.resumeJob(JobKey.jobKey("poll"));
		assertThat(scheduler.runDue()).hasSize(1);
		assertThat(scheduler.queued()).hasSize(2);
	}

}
