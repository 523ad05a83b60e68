package dev.quartet.internal.completion;

import java.util.Optional;
import java.util.function.Consumer;

import dev.quartet.internal.cluster.Lease;
import dev.quartet.internal.run.AttemptResult;

/**
 * A result that waits to be written.
 *
 * @param done is given what was stored, if anything
 */
record PendingResult(Lease lease, Completion completion, Consumer<Optional<AttemptResult>> done) {

	AttemptResult result() {
		return completion.result();
	}

}
