package dev.quartet.internal.enqueue;

import java.lang.ref.SoftReference;
import java.util.function.Supplier;

import dev.quartet.Attempt;
import dev.quartet.Outcome;
import dev.quartet.RunResult;
import dev.quartet.internal.payload.Json;
import dev.quartet.internal.run.HistoryEntry;
import org.jspecify.annotations.Nullable;

import org.springframework.util.StringUtils;

/**
 * A run's result, read from its last history entry. A long value is held only while the
 * heap has room, and is otherwise read when it is asked for.
 */
final class StoredResult implements RunResult {

	private static final int MAX_HELD = 4_096;

	private final String runId;

	private final Attempt attempt;

	private final @Nullable Supplier<@Nullable String> text;

	private final RunLookup runs;

	private final Json json;

	StoredResult(HistoryEntry entry, RunLookup runs, Json json) {
		String result = entry.result();
		this.runId = entry.runId();
		this.attempt = entry.attempt();
		this.text = (result == null) ? null
				: (result.length() <= MAX_HELD) ? () -> result : new SoftReference<>(result)::get;
		this.runs = runs;
		this.json = json;
	}

	@Override
	public String runId() {
		return runId;
	}

	@Override
	public Outcome outcome() {
		return attempt.outcome();
	}

	@Override
	public @Nullable String error() {
		return attempt.error();
	}

	@Override
	@SuppressWarnings("unchecked") // Class.cast would refuse int.class.
	public <T> @Nullable T value(Class<T> type) {
		String error = error();
		if (outcome() != Outcome.SUCCEEDED || error != null) {
			throw new IllegalStateException(
					this + " and has no value" + ((error != null) ? ": " + error.lines().findFirst().orElse("") : ""));
		}
		if (text == null) {
			return null;
		}
		String held = text.get();
		return (T) json.read(StringUtils.hasLength(held) ? held : load(), type);
	}

	@Override
	public String toString() {
		return "Run " + runId() + " ended as " + outcome();
	}

	private String load() {
		return JobQueue.call(() -> runs.result(runId))
			.orElseThrow(() -> new IllegalStateException(this + ", but its value is no longer in the history"));
	}

}
