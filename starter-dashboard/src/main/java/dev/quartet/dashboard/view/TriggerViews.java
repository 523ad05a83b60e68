package dev.quartet.dashboard.view;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.Set;

import dev.quartet.internal.definition.JobDefinition;
import dev.quartet.internal.engine.Engine;
import dev.quartet.spi.Operations;
import dev.quartet.spi.TriggerFacts;
import org.jspecify.annotations.Nullable;
import org.quartz.Calendar;
import org.quartz.CronTrigger;
import org.quartz.JobPersistenceException;
import org.quartz.Trigger;
import org.quartz.TriggerKey;
import org.quartz.spi.OperableTrigger;

/**
 * Lists and describes triggers.
 */
public final class TriggerViews {

	private static final int NEXT_TIMES = 3;

	private final Engine engine;

	public TriggerViews(Engine engine) {
		this.engine = engine;
	}

	/** Queued runs are listed only when ERROR alone is asked for. */
	public Page<View> list(Set<Trigger.TriggerState> states, Paging paging) throws JobPersistenceException {
		Operations operations = engine.operations();
		TriggerKey after = paging.key(TriggerKey::new);
		int asked = paging.rows(false);
		List<TriggerKey> keys = states.equals(Set.of(Trigger.TriggerState.ERROR)) ? operations.errorKeys(after, asked)
				: operations.scheduleKeys(after, asked);
		Page<TriggerKey> page = paging.cut(keys, asked, (key) -> true, Paging::cursorOf);
		return new Page<>(operations.triggers(page.items())
			.stream()
			.map(this::describe)
			.filter((view) -> states.isEmpty() || states.contains(view.state()))
			.toList(), page.next());
	}

	View describe(TriggerFacts facts) {
		Ref ref = Ref.of(facts.key());
		// Only one of the two stores marks a trigger whose job is running.
		Trigger.TriggerState state = (facts.state() == Trigger.TriggerState.BLOCKED) ? Trigger.TriggerState.NORMAL
				: facts.state();
		OperableTrigger trigger = facts.trigger();
		if (trigger == null) {
			return new View(ref.id(), ref.name(), Ref.of(facts.job()), state, false, "Unreadable", null, List.of(),
					null, facts.unreadable());
		}
		JobDefinition job = engine.catalog().definition(facts.job());
		Duration delay = (job != null && JobDefinition.SCHEDULES.equals(facts.key().getGroup())) ? job.fixedDelay()
				: null;
		List<Instant> next = List.of();
		String unreadable = null;
		try {
			next = facts.stopped() ? List.of() : nextTimes(trigger, (delay != null) ? 1 : NEXT_TIMES);
		}
		catch (JobPersistenceException ex) {
			unreadable = ex.getMessage();
		}
		Date previous = trigger.getPreviousFireTime();
		return new View(ref.id(), ref.name(), Ref.of(facts.job()), state, facts.stopped(),
				(delay != null) ? ScheduleWords.ofDelay(delay) : ScheduleWords.of(trigger),
				(trigger instanceof CronTrigger cron) ? cron.getCronExpression() : null, next,
				(previous != null) ? previous.toInstant() : null, unreadable);
	}

	private List<Instant> nextTimes(OperableTrigger trigger, int count) throws JobPersistenceException {
		Calendar calendar = (trigger.getCalendarName() != null)
				? engine.store().retrieveCalendar(trigger.getCalendarName()) : null;
		OperableTrigger copy = (OperableTrigger) trigger.clone();
		List<Instant> times = new ArrayList<>();
		while (copy.getNextFireTime() != null && times.size() < count) {
			times.add(copy.getNextFireTime().toInstant());
			copy.triggered(calendar);
		}
		return times;
	}

	/** A trigger, with its schedule in words and its next times. */
	public record View(String id, String name, Ref job, Trigger.TriggerState state, boolean stopped, String schedule,
			@Nullable String cron, List<Instant> next, @Nullable Instant previous, @Nullable String unreadable) {
	}

}
