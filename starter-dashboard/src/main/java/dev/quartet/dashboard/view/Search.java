package dev.quartet.dashboard.view;

import java.text.Normalizer;
import java.util.Locale;
import java.util.Objects;

import org.jspecify.annotations.Nullable;

/**
 * Matches text in any letter case and Unicode normal form.
 */
record Search(String folded) {

	static Search of(@Nullable String text) {
		return new Search(fold(Objects.requireNonNullElse(text, "")));
	}

	boolean isIn(@Nullable String text) {
		return folded.isEmpty() || (text != null && fold(text).contains(folded));
	}

	private static String fold(String text) {
		return Normalizer.normalize(text, Normalizer.Form.NFC).toUpperCase(Locale.ROOT);
	}

}
