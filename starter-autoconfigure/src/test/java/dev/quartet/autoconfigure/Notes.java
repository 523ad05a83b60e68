package dev.quartet.autoconfigure;

import java.time.Duration;

import dev.quartet.Outcome;
import dev.quartet.QuartzJob;
import dev.quartet.RunHandle;
import dev.quartet.RunResult;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * A job for tests that only ask whether a run was stored.
 */
class Notes {

	static final Duration PATIENCE = Duration.ofSeconds(20);

	static void assertSucceeds(RunHandle run) {
		assertThat(run.completion()).succeedsWithin(PATIENCE)
			.extracting(RunResult::outcome)
			.isEqualTo(Outcome.SUCCEEDED);
	}

	@QuartzJob(name = "note")
	void note(Note note) {
	}

	record Note(String text) {
	}

}
