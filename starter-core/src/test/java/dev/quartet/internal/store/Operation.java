package dev.quartet.internal.store;

import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.Tuple;
import org.quartz.CalendarIntervalScheduleBuilder;
import org.quartz.JobBuilder;
import org.quartz.JobDetail;
import org.quartz.JobKey;
import org.quartz.ScheduleBuilder;
import org.quartz.SimpleScheduleBuilder;
import org.quartz.Trigger.CompletedExecutionInstruction;
import org.quartz.TriggerBuilder;
import org.quartz.TriggerKey;
import org.quartz.impl.matchers.GroupMatcher;
import org.quartz.spi.OperableTrigger;
import org.quartz.utils.Key;

/**
 * One call to a job store. The numbers pick its arguments from a few values, so that
 * calls often meet the same keys.
 */
record Operation(Kind kind, int job, int trigger, int variant, boolean flag) {

	private static final List<JobKey> JOBS = List.of(new JobKey("plain", "a"), new JobKey("stateful", "a"),
			new JobKey("stateful", "a%"));

	private static final List<TriggerKey> TRIGGERS = List.of(new TriggerKey("t", "a"), new TriggerKey("T", "a"),
			new TriggerKey("t", "a%"), new TriggerKey("t", "ba"));

	static Arbitrary<Operation> any() {
		Arbitrary<Kind> kinds = Arbitraries
			.frequency(Stream.of(Kind.values()).map((kind) -> Tuple.of(kind.weight, kind)).toList());
		return Combinators
			.combine(kinds, upTo(JOBS.size()), upTo(TRIGGERS.size()), upTo(60), Arbitraries.of(false, true))
			.as(Operation::new);
	}

	private static Arbitrary<Integer> upTo(int limit) {
		return Arbitraries.of(IntStream.range(0, limit).boxed().toList());
	}

	JobKey jobKey(int offset) {
		return JOBS.get((job + offset) % JOBS.size());
	}

	TriggerKey triggerKey(int offset) {
		return TRIGGERS.get((trigger + offset) % TRIGGERS.size());
	}

	String calendarName() {
		return (job == 0) ? "c" : "C";
	}

	CompletedExecutionInstruction instruction() {
		List<CompletedExecutionInstruction> all = List.of(CompletedExecutionInstruction.values());
		return all.get(variant % all.size());
	}

	JobDetail newJob() {
		return JobBuilder.newJob((job == 0) ? Ledger.PlainJob.class : Ledger.StatefulJob.class)
			.withIdentity(jobKey(0))
			.storeDurably(variant % 7 < 4)
			.requestRecovery(flag)
			.usingJobData("variant", variant)
			.build();
	}

	/**
	 * Returns a trigger with at most three due times, none of them near the present.
	 * @param serial gives it a priority of its own, since no store promises an order
	 * among equals
	 */
	OperableTrigger newTrigger(int offset, Instant now, int serial) {
		ScheduleBuilder<?> schedule = switch (variant % 5) {
			case 0, 1 -> SimpleScheduleBuilder.simpleSchedule();
			case 2 -> SimpleScheduleBuilder.repeatSecondlyForTotalCount(2, 200);
			case 3 -> SimpleScheduleBuilder.repeatSecondlyForever(200);
			default -> CalendarIntervalScheduleBuilder.calendarIntervalSchedule().withIntervalInSeconds(200);
		};
		// Only a one-shot's time is its own, so that the others meet in ties.
		Instant start = now.plusSeconds((variant >= 54) ? 500 : (variant >= 30) ? -300 : -500)
			.plusMillis((variant % 5 < 2) ? serial : 0);
		OperableTrigger made = (OperableTrigger) TriggerBuilder.newTrigger()
			.withIdentity(triggerKey(offset))
			.forJob(jobKey(0))
			.withPriority(flag ? serial : -serial)
			.usingJobData("serial", serial)
			.startAt(Date.from(start))
			.withSchedule(schedule)
			.build();
		made.computeFirstFireTime(null);
		return made;
	}

	<K extends Key<K>> GroupMatcher<K> matcher() {
		String text = triggerKey(0).getGroup();
		return switch (variant % 6) {
			case 0, 1 -> GroupMatcher.groupEquals(text);
			case 2 -> GroupMatcher.groupStartsWith(text);
			case 3 -> GroupMatcher.groupEndsWith(text);
			case 4 -> GroupMatcher.groupContains(text);
			default -> anyGroup();
		};
	}

	@SuppressWarnings("unchecked")
	private static <K extends Key<K>> GroupMatcher<K> anyGroup() {
		return (GroupMatcher<K>) (GroupMatcher<?>) GroupMatcher.anyJobGroup();
	}

	enum Kind {

		STORE_JOB(6), STORE_TRIGGER(12), STORE_BOTH(6), STORE_MANY(10), REPLACE_TRIGGER(5), REMOVE_JOB(1),
		REMOVE_JOBS(1), REMOVE_TRIGGER(2), REMOVE_TRIGGERS(1), STORE_CALENDAR(3), REMOVE_CALENDAR(2), PAUSE_TRIGGER(2),
		RESUME_TRIGGER(3), PAUSE_JOB(1), RESUME_JOB(2), PAUSE_TRIGGER_GROUPS(2), RESUME_TRIGGER_GROUPS(3),
		PAUSE_JOB_GROUPS(2), RESUME_JOB_GROUPS(3), PAUSE_ALL(1), RESUME_ALL(3), RESET_ERROR(5), CLEAR(1), QUERY(4),
		FIRE(22), COMPLETE(18);

		private final int weight;

		Kind(int weight) {
			this.weight = weight;
		}

	}

}
