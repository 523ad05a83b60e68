package dev.quartet.internal.dispatch;

import java.time.Instant;
import java.util.function.Consumer;

import dev.quartet.internal.definition.JobNames;
import dev.quartet.internal.support.Text;
import org.quartz.JobKey;
import org.quartz.TriggerKey;

/**
 * Warns of scheduled times that were skipped. Thousands of triggers can miss at once
 * after an outage, so it writes at most ten lines a minute.
 */
final class SkippedTimeLog {

	private static final int MAX_LINES = 10;

	private static final long PERIOD_MILLIS = 60_000;

	private final Consumer<String> log;

	private long periodBegan;

	private int lines;

	private long unlogged;

	SkippedTimeLog(Consumer<String> log) {
		this.log = log;
	}

	synchronized void skipped(JobKey job, TriggerKey trigger, long dueAt, long now) {
		if (Math.abs(now - periodBegan) >= PERIOD_MILLIS) {
			periodBegan = now;
			lines = 0;
		}
		if (lines == MAX_LINES) {
			unlogged++;
			return;
		}
		log.accept("Job '" + Text.oneLine(JobNames.of(job)) + "' skipped its time " + Instant.ofEpochMilli(dueAt)
				+ ", and any others up to now: trigger " + Text.oneLine(trigger.toString()) + " was " + (now - dueAt)
				+ " ms late. The history lists it as SKIPPED"
				+ ((unlogged > 0) ? " (" + unlogged + " more were skipped since the last such line)" : ""));
		lines++;
		unlogged = 0;
	}

}
