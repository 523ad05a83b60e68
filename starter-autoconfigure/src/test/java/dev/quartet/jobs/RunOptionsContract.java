package dev.quartet.jobs;

import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;

import dev.quartet.Attempt;
import dev.quartet.Outcome;
import dev.quartet.Run;
import dev.quartet.RunHandle;
import dev.quartet.RunOptions;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.quartz.JobKey;
import org.quartz.SchedulerException;

import static dev.quartet.jobs.Support.lookUp;
import static dev.quartet.jobs.Support.patiently;
import static dev.quartet.jobs.Support.resultOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

/** What {@link RunOptions} do on every store. */
interface RunOptionsContract extends StartedApp {

	JobKey RANKED = new JobKey("ranked");

	@Test
	default void delayCountsFromTheCallAndNotFromTheOptions() {
		RunOptions options = RunOptions.after(Duration.ofDays(1));
		Instant before = storeTime();
		RunHandle run = jobs().enqueue(new Work.Sum(1, 1), options);
		assertThat(lookUp(jobs(), run).dueAt()).isBetween(before.plus(options.delay()),
				storeTime().plus(options.delay()));
	}

	@Test
	default void delayedRunIsNeverEarly() {
		Instant earliest = storeTime().plusMillis(150);
		RunHandle run = jobs().enqueue(new Work.Sum(1, 1), RunOptions.after(Duration.ofMillis(150)));
		assertThat(firstAttemptOf(run).startedAt()).isAfterOrEqualTo(earliest);
	}

	@Test
	default void negativeDelayDoesNotMakeARunOlder() {
		Instant before = storeTime();
		for (Duration delay : List.of(Duration.ofHours(-1), Duration.ofSeconds(Long.MIN_VALUE))) {
			RunHandle run = jobs().enqueue(new Work.Sum(1, 1), RunOptions.after(delay));
			assertThat(firstAttemptOf(run).scheduledAt()).isAfterOrEqualTo(before);
		}
	}

	@Test
	default void timeIsRoundedUpToTheMillisecond() {
		Instant time = Instant.parse("2999-01-01T00:00:00Z");
		assertThat(dueTimeOf(RunOptions.at(time))).isEqualTo(time);
		assertThat(dueTimeOf(RunOptions.at(time.plusNanos(1)))).isEqualTo(time.plusMillis(1));
	}

	@Test
	default void latestTimeAndLongestDelayAreKeptAndHoldUpNothing() {
		Instant latest = Instant.parse("9999-12-30T23:59:59.999Z");
		Duration longest = Duration.ofDays(365_000);
		Instant before = storeTime();
		assertThat(dueTimeOf(RunOptions.at(latest).priority(1_000))).isEqualTo(latest);
		assertThat(dueTimeOf(RunOptions.after(longest))).isBetween(before.plus(longest), storeTime().plus(longest));
	}

	@Test
	default void priorityOutranksAgeFromOneLimitToTheOther() throws SchedulerException {
		pauseRanked();
		Instant past = Instant.now().minusSeconds(60);
		List<RunHandle> runs = List.of(rank("lowest", RunOptions.at(past.minusSeconds(9)).priority(-1_000)),
				rank("four", RunOptions.at(past.minusSeconds(8)).priority(4)),
				rank("younger five", RunOptions.at(past).priority(5)), rank("youngest default", RunOptions.now()),
				rank("older default", RunOptions.at(past.minusSeconds(7))),
				rank("six", RunOptions.now().priority(6).key("six")),
				rank("highest", RunOptions.now().priority(1_000)));
		assertThat(orderAfterResume(runs)).containsExactly("highest", "six", "older default", "younger five",
				"youngest default", "four", "lowest");
	}

	@Test
	default void priorityIsKeptForAFurtherAttempt() throws SchedulerException {
		work().ranked.clear();
		work().failureGate = new CompletableFuture<>();
		RunHandle run = jobs().enqueue(new Work.Ranked("subject", 1), RunOptions.now().priority(70));
		patiently().until(() -> !work().ranked.isEmpty());
		pauseRanked();
		work().failureGate.complete(null);
		Instant due = patiently().until(() -> lookUp(jobs(), run), (found) -> found.state() == Run.State.QUEUED)
			.dueAt();
		patiently().until(() -> storeTime().isAfter(due));
		assertHasPriority(run, 70);
	}

	@Test
	default void priorityIsKeptWhenAFailedRunIsRetried() throws SchedulerException {
		RunHandle run = jobs().enqueue(new Work.Ranked("subject", 2), RunOptions.now().priority(-70));
		assertThat(resultOf(run).outcome()).isEqualTo(Outcome.FAILED);
		pauseRanked();
		assertHasPriority(jobs().retry(run.id()), -70);
	}

	@Test
	default void priorityIsKeptWhenACancelledRunIsRetried() throws SchedulerException {
		pauseRanked();
		RunHandle run = rank("subject", RunOptions.after(Duration.ofDays(1)).priority(0));
		assertThat(jobs().cancel(run.id())).isTrue();
		assertHasPriority(jobs().retry(run.id()), 0);
	}

	@Test
	default void runThatHasTheKeyKeepsItsPayloadAndPriority() throws SchedulerException {
		pauseRanked();
		RunHandle run = rank("subject", RunOptions.now().key("kept").priority(30));
		assertThat(rank("other", RunOptions.after(Duration.ofDays(1)).priority(90).key("kept")).id())
			.isEqualTo(run.id());
		assertHasPriority(run, 30);
	}

	@Test
	default void retryIsRefusedWhileAnotherRunHasTheKey() {
		RunOptions options = RunOptions.after(Duration.ofDays(1)).key("contested");
		RunHandle first = jobs().enqueue(new Work.Sum(1, 2), options);
		jobs().cancel(first.id());
		RunHandle second = jobs().enqueue(new Work.Sum(3, 4), options);
		transaction().executeWithoutResult(
				(status) -> assertThatIllegalStateException().isThrownBy(() -> jobs().retry(first.id()))
					.withMessageContaining(second.id()));
		assertThat(lookUp(jobs(), first).outcome()).contains(Outcome.CANCELLED);
		jobs().cancel(second.id());
		assertThat(resultOf(jobs().retry(first.id())).value(int.class)).isEqualTo(3);
	}

	@Test
	default void keysDifferByCaseAndSpacesAndHaveUpTo200Characters() {
		RunOptions later = RunOptions.after(Duration.ofDays(1));
		assertThat(List.of("doc", "DOC", "doc ", "x".repeat(200)))
			.map((key) -> jobs().enqueue(new Work.Sum(1, 1), later.key(key)).id())
			.doesNotHaveDuplicates();
		for (String key : List.of("x".repeat(201), "a\0b", "a\uD83Db")) {
			assertThatIllegalArgumentException().isThrownBy(() -> jobs().enqueue(new Work.Sum(1, 1), later.key(key)))
				.withMessageContaining("unique key");
		}
	}

	@Test
	default void nullsAreRefusedAtTheCall() {
		Work.Sum sum = new Work.Sum(1, 1);
		assertThat(List.<ThrowingCallable>of(() -> jobs().enqueue(null, RunOptions.now()),
				() -> jobs().enqueue(sum, (RunOptions) null), () -> jobs().enqueue(sum, (String) null),
				() -> jobs().schedule(sum, null), () -> jobs().enqueueAll(null),
				() -> jobs().enqueueAll(List.of(sum), null), () -> jobs().enqueueAll(Arrays.asList(sum, null))))
			.allSatisfy((call) -> assertThatIllegalArgumentException().isThrownBy(call)
				.withMessageContaining("must not be"));
	}

	/** Its rivals are one step higher and younger, and one step lower and older. */
	private void assertHasPriority(RunHandle subject, int priority) throws SchedulerException {
		List<RunHandle> runs = List.of(subject, rank("lower", RunOptions.at(Instant.EPOCH).priority(priority - 1)),
				rank("higher", RunOptions.now().priority(priority + 1)));
		assertThat(orderAfterResume(runs)).containsExactly("higher", "subject", "lower");
	}

	private void pauseRanked() throws SchedulerException {
		scheduler().pauseJob(RANKED);
		work().ranked.clear();
	}

	private RunHandle rank(String name, RunOptions options) {
		return jobs().enqueue(new Work.Ranked(name, 0), options);
	}

	private List<String> orderAfterResume(List<RunHandle> runs) throws SchedulerException {
		scheduler().resumeJob(RANKED);
		runs.forEach(Support::resultOf);
		return work().ranked;
	}

	/** Returns the time of a run that is due now. */
	private Instant storeTime() {
		return firstAttemptOf(jobs().enqueue(new Work.Sum(1, 1), RunOptions.now())).scheduledAt();
	}

	private Instant dueTimeOf(RunOptions options) {
		return lookUp(jobs(), jobs().enqueue(new Work.Sum(1, 1), options)).dueAt();
	}

	private Attempt firstAttemptOf(RunHandle run) {
		resultOf(run);
		return lookUp(jobs(), run).attempts().get(0);
	}

}
