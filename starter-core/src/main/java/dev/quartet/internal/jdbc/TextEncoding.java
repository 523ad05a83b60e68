package dev.quartet.internal.jdbc;

import java.sql.SQLException;
import java.util.HexFormat;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

import org.jspecify.annotations.Nullable;

/**
 * Makes users' text fit a database whose encoding is not Unicode. Characters beyond ASCII
 * become escapes as JSON has them, so a result keeps its value.
 */
final class TextEncoding {

	private static final Pattern BEYOND_ASCII = Pattern.compile("[^\\p{ASCII}]+");

	private TextEncoding() {
	}

	/**
	 * Returns what to apply to free text before it is stored in the session's database.
	 */
	static UnaryOperator<@Nullable String> of(Session session) throws SQLException {
		boolean unicode = session.dialect() != Dialect.POSTGRESQL
				|| session.sql("SELECT 1 WHERE current_setting('server_encoding') IN ('UTF8', 'SQL_ASCII')").exists();
		return unicode ? (text) -> text : TextEncoding::escape;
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
