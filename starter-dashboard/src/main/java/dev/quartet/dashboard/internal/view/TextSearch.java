package dev.quartet.dashboard.internal.view;

import java.text.Normalizer;
import java.util.Locale;
import java.util.Objects;

import org.jspecify.annotations.Nullable;

/**
 * Matches text in any letter case and Unicode normal form.
 */
record TextSearch(String folded) {

	static TextSearch of(@Nullable String text) {
		return new TextSearch(fold(Objects.requireNonNullElse(text, "")));
	}

	boolean isIn(@Nullable String text) {
		return folded.isEmpty() || (text != null && fold(text).contains(folded));
	}

	private static String fold(String text) {
		return Normalizer.normalize(text, Normalizer.Form.NFC).toUpperCase(Locale.ROOT);
	}

}
