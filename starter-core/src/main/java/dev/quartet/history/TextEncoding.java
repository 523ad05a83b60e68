package dev.quartet.history;

import java.sql.SQLException;
import java.util.HexFormat;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

import dev.quartet.jdbc.Session;
import org.jspecify.annotations.Nullable;

/**
 * Makes users' text fit a database whose encoding is not Unicode. Characters beyond ASCII
 * become escapes as JSON has them, so a result keeps its value.
 */
public final class TextEncoding {

	private static final Pattern BEYOND_ASCII = Pattern.compile("[^\\p{ASCII}]+");

	private volatile @Nullable Boolean unicode;

	/** Returns what to apply to free text before it is stored. */
	public UnaryOperator<@Nullable String> of(Session session) throws SQLException {
		if (unicode == null) {
			unicode = session.sql("is-unicode").number() > 0;
		}
		return Boolean.TRUE.equals(unicode) ? (text) -> text : TextEncoding::escape;
	}

	private static @Nullable String escape(@Nullable String text) {
		return (text == null) ? null
				: BEYOND_ASCII.matcher(text)
					.replaceAll((found) -> found.group()
						.chars()
						.mapToObj((unit) -> "\\\\u" + HexFormat.of().toHexDigits((char) unit))
						.collect(Collectors.joining()));
	}

}
