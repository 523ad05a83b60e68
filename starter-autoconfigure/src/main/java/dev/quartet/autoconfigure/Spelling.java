package dev.quartet.autoconfigure;

import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.ToIntFunction;

import dev.quartet.internal.support.Text;

import org.springframework.boot.context.properties.bind.DataObjectPropertyName;

/**
 * Compares keys without their letter case, dashes and underscores.
 */
final class Spelling {

	private static final int NEAR = 3;

	private Spelling() {
	}

	static String relax(String key) {
		return key.replace("-", "").replace("_", "").toLowerCase(Locale.ROOT);
	}

	/** Returns the keys that bind to a record's components. */
	static List<String> keysOf(Class<?> type) {
		return Arrays.stream(type.getRecordComponents())
			.map((component) -> DataObjectPropertyName.toDashedForm(component.getName()))
			.toList();
	}

	/** Returns the known key that a misspelt one probably stands for. */
	static Optional<String> nearest(String written, Collection<String> known) {
		ToIntFunction<String> distance = (key) -> Text.editDistance(relax(key), relax(written));
		return known.stream()
			.filter((key) -> distance.applyAsInt(key) <= NEAR)
			.min(Comparator.comparingInt(distance).thenComparing(Comparator.naturalOrder()));
	}

}
