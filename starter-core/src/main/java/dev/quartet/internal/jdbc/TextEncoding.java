package dev.quartet.internal.jdbc;

import java.sql.SQLException;
import java.util.HexFormat;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Makes users' text fit a database whose encoding is not Unicode. Characters beyond ASCII
 * become escapes as JSON has them, so a result keeps its value.
 */
final class TextEncoding {

	private static final Pattern BEYOND_ASCII = Pattern.compile("[^\\p{ASCII}]+");

	private TextEncoding() {
	}

	static boolean isUnicode(Session session) throws SQLException {
		return session.dialect() != Dialect.POSTGRESQL
				|| session.sql("SELECT 1 WHERE current_setting('server_encoding') IN ('UTF8', 'SQL_ASCII')").exists();
	}

	static String escape(String text) {
		return BEYOND_ASCII.matcher(text)
			.replaceAll((found) -> found.group()
				.chars()
				.mapToObj((unit) -> "\\\\u" + HexFormat.of().toHexDigits((char) unit))
				.collect(Collectors.joining()));
	}

}
