package dev.quartet.dashboard.internal.view;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.Set;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.quartet.spi.ClusterReader;
import dev.quartet.spi.LocalNode;
import dev.quartet.spi.TriggerSummary;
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

	private final LocalNode node;

	public TriggerViews(LocalNode node) {
		this.node = node;
	}

	/** Queued runs are listed only when ERROR alone is asked for. */
	public Page<View> list(Set<Trigger.TriggerState> states, Paging paging) throws JobPersistenceException {
		ClusterReader cluster = node.cluster();
		TriggerKey after = paging.key(TriggerKey::new);
		int asked = paging.rows(false);
		List<TriggerKey> keys = states.equals(Set.of(Trigger.TriggerState.ERROR)) ? cluster.errorKeys(after, asked)
				: cluster.scheduleKeys(after, asked);
		Page<TriggerKey> page = paging.pageOf(keys, asked, (key) -> true, Paging::cursorOf);
		return new Page<>(cluster.triggers(page.items())
			.stream()
			.map(this::describe)
			.filter((view) -> states.isEmpty() || states.contains(view.state()))
			.toList(), page.next());
	}

	View describe(TriggerSummary summary) {
		KeyRef key = KeyRef.of(summary.key());
		// BLOCKED only means that the job is running, which the job's view shows.
		Trigger.TriggerState state = (summary.state() == Trigger.TriggerState.BLOCKED) ? Trigger.TriggerState.NORMAL
				: summary.state();
		OperableTrigger trigger = summary.trigger();
		if (trigger == null) {
			return new View(key, KeyRef.of(summary.job()), state, false,
					new Timing("Unreadable", null, List.of(), null), summary.unreadable());
		}
		LocalNode.Annotated job = node.annotated(summary.job());
		Duration delay = (job != null && summary.origin() == TriggerSummary.Origin.ANNOTATION) ? job.fixedDelay()
				: null;
		List<Instant> next = List.of();
		String unreadable = null;
		try {
			next = summary.stopped() ? List.of() : nextTimes(trigger, (delay != null) ? 1 : NEXT_TIMES);
		}
		catch (JobPersistenceException ex) {
			unreadable = ex.getMessage();
		}
		Date previous = trigger.getPreviousFireTime();
		Timing timing = new Timing((delay != null) ? ScheduleDescriber.ofDelay(delay) : ScheduleDescriber.of(trigger),
				(trigger instanceof CronTrigger cron) ? cron.getCronExpression() : null, next,
				(previous != null) ? previous.toInstant() : null);
		return new View(key, KeyRef.of(summary.job()), state, summary.stopped(), timing, unreadable);
	}

	private List<Instant> nextTimes(OperableTrigger trigger, int count) throws JobPersistenceException {
		Calendar calendar = (trigger.getCalendarName() != null) ? node.cluster().calendar(trigger.getCalendarName())
				: null;
		OperableTrigger copy = (OperableTrigger) trigger.clone();
		List<Instant> times = new ArrayList<>();
		while (copy.getNextFireTime() != null && times.size() < count) {
			times.add(copy.getNextFireTime().toInstant());
			copy.triggered(calendar);
		}
		return times;
	}

	/** A trigger, and why it can't be read, if it can't. */
	public record View(@JsonUnwrapped KeyRef key, KeyRef job, Trigger.TriggerState state, boolean stopped,
			@JsonUnwrapped Timing timing, @Nullable String unreadable) {
	}

	/** A trigger's schedule in words, and its next and previous times. */
	public record Timing(String schedule, @Nullable String cron, List<Instant> next, @Nullable Instant previous) {
	}

}
