package dev.quartet.internal.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import dev.quartet.ConfigurationException;

/**
 * H2 closes a database when an interrupted thread reads or writes its file, and loses the
 * latest commits. Timeouts and cancellations interrupt jobs, whose own statements Quartet
 * can't protect, so H2 has to use file access that ignores interrupts.
 */
final class H2Files {

	private static final Pattern INTERRUPTIBLE = Pattern
		.compile("jdbc:h2:(?!(?:\\w+:)*(?:async|retry|tcp|ssl|mem|memFS|memLZF|nioMemFS|nioMemLZF):|\\.$)"
				+ "(?:file:)?(?:nio:|nioMapped:)?(?<path>[^;]+)");

	private H2Files() {
	}

	static void checkOutlivesInterrupts(Connection connection) throws SQLException {
		Matcher url = INTERRUPTIBLE.matcher(connection.getMetaData().getURL());
		if (url.lookingAt()) {
			throw new ConfigurationException(
					"The scheduler's database is the H2 file '" + url.group("path") + "'. H2 closes such a database "
							+ "and loses its latest commits when an interrupted thread uses it, and Quartet "
							+ "interrupts jobs that time out or are cancelled.",
					"Begin the URL with jdbc:h2:async:" + url.group("path") + " instead. It opens the same file.");
		}
	}

}
