package dev.quartet.backlog;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import dev.quartet.RunOptions;
import dev.quartet.Schedule;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.quartz.SchedulerException;

import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;

import static org.assertj.core.api.Assertions.assertThat;

/** No backlog keeps a schedule from firing. */
@Tag("extended")
class ScheduleTests {

	@RegisterExtension
	final Node node = new Node();

	private final Work work = node.work;

	@ParameterizedTest
	@EnumSource
	void everyKindOfScheduleFiresBesideQueuedRunsThatNeverEnd(Store store) throws SchedulerException {
		node.start(store.app(node.apps, SpringCron.class).with(Node.ANNOTATED_CRON, "quartet.scheduled.clustered=true"),
				4);
		node.schedulePlainCron();
		node.enqueue(1_000, Work.A::new, RunOptions.at(Instant.now().minusSeconds(600)).priority(1_000));
		node.awaitStarts(3);

		Map<String, Integer> before = Stream.of("tick", "spring", "plain")
			.collect(Collectors.toMap((job) -> job, work::started));
		before.forEach((job, count) -> node.awaitStarted(job, count + 2));

		assertThat(work.starts()).hasSize(3);
		assertThat(node.count("QRTZ_TRIGGERS")).as("all three are clustered").isEqualTo(3);
	}

	@ParameterizedTest
	@EnumSource
	void plainCronGetsAReserveAsSoonAsItIsStored(Store store) throws SchedulerException {
		node.start(store, 4);
		node.jobs.enqueue(new Work.B(0));
		node.awaitStarts(1);

		node.schedulePlainCron();
		node.enqueue(100, Work.A::new);
		node.awaitStarts(3);

		node.awaitMore("plain", 2);
		assertThat(work.starts()).hasSize(3);
	}

	@Test
	void schedulesOfOtherNodesDoNotHideThisNodesFromTheReserve() throws SchedulerException {
		node.start(Store.H2, 4, Node.STANDBY, "quartet.jobs.b.enabled=false");
		for (int i = 0; i < 100; i++) {
			node.jobs.repeat("b" + i, new Work.B(i), Schedule.every(Duration.ofDays(1)));
		}
		node.sql().update("UPDATE QRTZ_TRIGGERS SET next_fire_time = 1");
		node.schedulePlainCron();
		node.scheduler.start();
		node.awaitStarted("plain", 2);

		node.enqueue(100, Work.A::new);
		node.awaitStarts(3);
		node.awaitMore("plain", 2);

		assertThat(work.starts()).hasSize(3);
	}

	@ParameterizedTest
	@EnumSource
	void annotatedSchedulesFireBesideOneShotTriggersThatNeverEnd(Store store) throws SchedulerException {
		node.start(store.app(node.apps, SpringCron.class).with(Node.ANNOTATED_CRON, "quartet.scheduled.clustered=true"),
				4);
		node.scheduleOneShots(300);
		node.awaitStarts(3);

		int spring = work.started("spring");
		node.awaitMore("tick", 2);
		node.awaitStarted("spring", spring + 2);

		assertThat(work.starts()).hasSize(3);
	}

	@ParameterizedTest
	@EnumSource
	void plainCronPassesAFewWaitingOneShotTriggers(Store store) throws SchedulerException {
		node.start(store, 4, Node.ANNOTATED_CRON);
		node.scheduleOneShots(20);
		node.awaitStarts(3);

		node.schedulePlainCron();

		node.awaitStarted("plain", 2);
		assertThat(work.starts()).hasSize(3);
	}

	@ParameterizedTest
	@CsvSource({ "2, 1", "10, 9", "20, 18" })
	void queuedRunsLeaveATenthOfTheThreads(int threads, int taken) {
		node.start(Store.H2, threads, Node.FREQUENT_SCHEDULE);
		node.enqueue(100, Work.A::new);
		node.awaitStarts(taken);

		node.awaitMore("tick", 3);

		assertThat(node.claimed("a")).isEqualTo(taken);
	}

	@Test
	void onlyThreadIsNotReservedButGoesToADueScheduleFirst() {
		node.start(Store.H2, 1, Node.FREQUENT_SCHEDULE);
		node.enqueue(100, Work.A::new, RunOptions.now().priority(1_000));
		node.awaitStarts(1);
		int ticks = work.started("tick");
		Node.patiently()
			.until(() -> node
				.count("QRTZ_TRIGGERS WHERE next_fire_time < " + (Instant.now().toEpochMilli() - 100)) == 1);

		assertThat(node.startAfter("a0")).isEqualTo("a1");

		assertThat(work.started("tick")).isGreaterThan(ticks);
	}

	@Test
	void queuedRunsTakeEveryThreadWithoutASchedule() {
		node.start(Store.H2, 20);

		node.enqueue(100, Work.A::new);

		assertThat(node.awaitStarts(20)).hasSize(20);
	}

	@Test
	void oneShotTriggersTakeEveryThreadWithoutAnAnnotatedSchedule() throws SchedulerException {
		node.start(Store.H2, 20);

		node.scheduleOneShots(100);

		assertThat(node.awaitStarts(20)).hasSize(20);
	}

	@EnableScheduling
	static class SpringCron {

		private final Work work;

		SpringCron(Work work) {
			this.work = work;
		}

		@Scheduled(cron = Node.EVERY_SECOND)
		void tick() {
			work.count("spring");
		}

	}

}
