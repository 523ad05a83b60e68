package dev.quartet.dashboard.view;

import java.time.Instant;
import java.util.List;

import dev.quartet.spi.Action;
import org.jspecify.annotations.Nullable;

/**
 * Who did what, and when.
 */
public record ActionView(Instant time, String actor, Action.Kind kind, @Nullable String target) {

	static final int LATEST = 20;

	static List<ActionView> of(List<Action> actions) {
		return actions.stream()
			.map((action) -> new ActionView(action.time(), action.actor(), action.kind(), action.target()))
			.toList();
	}

}
