package dev.quartet.queue;

import dev.quartet.Outcome;
import dev.quartet.RunResult;
import dev.quartet.execution.HistoryEntry;
import dev.quartet.execution.Json;
import org.jspecify.annotations.Nullable;

/**
 * A run's result, read from its last history entry.
 */
final class StoredResult implements RunResult {

	private final HistoryEntry entry;

	private final Json json;

	StoredResult(HistoryEntry entry, Json json) {
		this.entry = entry;
		this.json = json;
	}

	@Override
	public String runId() {
		return entry.runId();
	}

	@Override
	public Outcome outcome() {
		return entry.attempt().outcome();
	}

	@Override
	public @Nullable String error() {
		return entry.attempt().error();
	}

	@Override
	@SuppressWarnings("unchecked") // Class.cast would refuse int.class.
	public <T> @Nullable T value(Class<T> type) {
		String error = error();
		if (outcome() != Outcome.SUCCEEDED || error != null) {
			throw new IllegalStateException(
					this + " and has no value" + ((error != null) ? ": " + error.lines().findFirst().orElse("") : ""));
		}
		return (entry.result() != null) ? (T) json.read(entry.result(), type) : null;
	}

	@Override
	public String toString() {
		return "Run " + runId() + " ended as " + outcome();
	}

}
