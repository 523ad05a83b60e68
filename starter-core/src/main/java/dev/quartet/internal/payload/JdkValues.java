package dev.quartet.internal.payload;

import java.math.BigDecimal;
import java.net.URL;
import java.sql.Timestamp;
import java.util.Calendar;
import java.util.Date;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;

/**
 * Compares the JDK's values, also those whose {@code equals} is missing or unfit.
 */
final class JdkValues {

	private JdkValues() {
	}

	@SuppressWarnings("JavaUtilDate")
	static boolean same(Object sent, Object copy) {
		if (sent instanceof BigDecimal one && copy instanceof BigDecimal other) {
			return one.compareTo(other) == 0;
		}
		// JPA puts java.sql's subclasses into fields of type Date.
		if (sent instanceof Date one && copy instanceof Date other) {
			return one.getTime() == other.getTime() && nanosBeyondMillis(one) == nanosBeyondMillis(other);
		}
		if (sent instanceof Calendar one && copy instanceof Calendar other) {
			return one.compareTo(other) == 0 && one.getTimeZone().hasSameRules(other.getTimeZone());
		}
		if (sent instanceof Pattern one && copy instanceof Pattern other) {
			return one.pattern().equals(other.pattern()) && one.flags() == other.flags();
		}
		if (isComparedAsText(sent)) {
			return sent.getClass() == copy.getClass() && sent.toString().equals(copy.toString());
		}
		return sent.equals(copy);
	}

	/** Returns true for such as a lock, which offers nothing to compare. */
	static boolean isOpaque(Object value) {
		return !(value instanceof Pattern) && !isComparedAsText(value) && !JsonTypes.hasEquals(value.getClass());
	}

	/** URL's own {@code equals} asks the DNS. */
	private static boolean isComparedAsText(Object value) {
		return value instanceof CharSequence || value instanceof URL || value instanceof AtomicBoolean
				|| value instanceof AtomicInteger || value instanceof AtomicLong;
	}

	private static int nanosBeyondMillis(Date date) {
		return (date instanceof Timestamp timestamp) ? timestamp.getNanos() % 1_000_000 : 0;
	}

}
