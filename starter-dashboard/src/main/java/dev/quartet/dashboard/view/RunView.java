package dev.quartet.dashboard.view;

import java.time.Instant;

import dev.quartet.Run;
import dev.quartet.spi.RunFacts;
import org.jspecify.annotations.Nullable;

/**
 * A line in a list of runs: a queued run, or one attempt.
 */
public record RunView(String id, Ref job, Status status, @Nullable Integer attempt, boolean last, @Nullable String node,
		Instant scheduledAt, @Nullable Instant startedAt, @Nullable Instant endedAt, @Nullable String error,
		Run.@Nullable Progress progress) {

	static RunView of(RunFacts run) {
		return new RunView(run.id(), Ref.of(run.job()), Status.of(run), (run.attempt() > 0) ? run.attempt() : null,
				run.last(), run.node(), run.scheduledAt(), run.startedAt(), run.endedAt(),
				(run.error() != null) ? run.error().lines().findFirst().orElse(null) : null, run.progress());
	}

}
