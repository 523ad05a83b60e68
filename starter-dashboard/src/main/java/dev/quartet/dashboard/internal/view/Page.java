package dev.quartet.dashboard.internal.view;

import java.util.List;
import java.util.function.Function;

import org.jspecify.annotations.Nullable;

/**
 * Part of a list.
 *
 * @param items its items; a search may find none here and some further on
 * @param next the cursor of the following page, unless this is the last
 */
public record Page<T>(List<T> items, @Nullable String next) {

	<R> Page<R> map(Function<T, R> mapper) {
		return new Page<>(items.stream().map(mapper).toList(), next);
	}

}
