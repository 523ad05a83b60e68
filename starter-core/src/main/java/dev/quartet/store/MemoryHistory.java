package dev.quartet.store;

import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

import dev.quartet.Outcome;
import dev.quartet.execution.HistoryEntry;
import dev.quartet.execution.RunData;
import dev.quartet.history.Retention;
import org.jspecify.annotations.Nullable;
import org.quartz.JobDataMap;

/**
 * The history of the in-memory store. It forgets whole runs, oldest first. Successes and
 * failures have separate room, so that a busy job does not push out a failed run's
 * payload.
 */
final class MemoryHistory {

	private static final int MAX_RUNS = 10_000;

	/** Of payloads, results and errors. */
	private static final long MAX_CHARACTERS = 16 * 1024 * 1024;

	private final Shelf successes = new Shelf();

	private final Shelf failures = new Shelf();

	private @Nullable Retention retention;

	void keepFor(Retention retention) {
		this.retention = retention;
	}

	void add(HistoryEntry entry) {
		List<HistoryEntry> entries = new ArrayList<>(successes.take(entry.runId()));
		entries.addAll(failures.take(entry.runId()));
		entries.add(entry);
		Outcome outcome = entry.attempt().outcome();
		((outcome == Outcome.SUCCEEDED || outcome == Outcome.SKIPPED) ? successes : failures).put(entries);
	}

	/** Returns a run's attempts, oldest first. */
	List<HistoryEntry> of(String runId) {
		return successes.runs.getOrDefault(runId, failures.runs.getOrDefault(runId, List.of()));
	}

	List<HistoryEntry> all() {
		return Stream.of(successes, failures)
			.flatMap((shelf) -> shelf.runs.values().stream())
			.flatMap(List::stream)
			.toList();
	}

	void prune(Instant now) {
		if (retention != null) {
			successes.forgetBefore(now.minus(retention.successes()));
			failures.forgetBefore(now.minus(retention.failures()));
		}
	}

	private static final class Shelf {

		final Map<String, List<HistoryEntry>> runs = new LinkedHashMap<>();

		private long characters;

		void put(List<HistoryEntry> entries) {
			runs.put(entries.get(0).runId(), entries);
			characters += charactersOf(entries);
			while (runs.size() > 1 && (runs.size() > MAX_RUNS || characters > MAX_CHARACTERS)) {
				take(runs.keySet().iterator().next());
			}
		}

		List<HistoryEntry> take(String runId) {
			List<HistoryEntry> entries = Objects.requireNonNullElse(runs.remove(runId), List.of());
			characters -= charactersOf(entries);
			return entries;
		}

		void forgetBefore(Instant time) {
			while (!runs.isEmpty()) {
				List<HistoryEntry> oldest = runs.values().iterator().next();
				HistoryEntry last = oldest.get(oldest.size() - 1);
				if (!last.attempt().endedAt().isBefore(time)) {
					return;
				}
				take(last.runId());
			}
		}

		private static long charactersOf(List<HistoryEntry> entries) {
			long sum = 0;
			for (HistoryEntry entry : entries) {
				JobDataMap data = entry.data();
				sum += length(entry.result()) + length(entry.attempt().error())
						+ length((data != null) ? data.get(RunData.PAYLOAD) : null);
			}
			return sum;
		}

		private static long length(@Nullable Object value) {
			return (value instanceof String text) ? text.length() : 0;
		}

	}

}
