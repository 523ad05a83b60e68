package dev.quartet.internal.support;

import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.core.NestedExceptionUtils;

/**
 * Logs an outage once, however many duties it hits and however often they try again.
 * Other failures are logged once a minute for each duty and kind.
 */
public final class FailureLog {

	private static final Logger logger = LoggerFactory.getLogger(FailureLog.class);

	/** Lost connections, exhausted resources, timeouts and server shutdowns. */
	private static final Set<String> OUTAGE_STATES = Set.of("08", "53", "57", "70");

	private static final String IDLE_TRANSACTION_ENDED = "25P03";

	/** Longer than a socket's timeout, so that late failures count as the same outage. */
	private static final Duration QUIET = Duration.ofSeconds(7);

	private static final Duration REPEAT = Duration.ofMinutes(1);

	private final Map<String, Long> loggedNanos = new HashMap<>();

	private boolean inOutage;

	private long lastOutageNanos;

	/** Returns whether the database was unreachable, rather than refusing a statement. */
	public static boolean isOutage(Throwable failure) {
		for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
			if (cause instanceof SQLException sql) {
				String state = sql.getSQLState();
				if (sql instanceof SQLTransientConnectionException || sql instanceof SQLNonTransientConnectionException
						|| sql instanceof SQLRecoverableException || state == null || state.length() < 2
						|| OUTAGE_STATES.contains(state.substring(0, 2)) || state.equals(IDLE_TRANSACTION_ENDED)) {
					return true;
				}
			}
		}
		return false;
	}

	public synchronized void failed(String duty, Throwable failure) {
		long now = System.nanoTime();
		if (isOutage(failure)) {
			if (!inOutage) {
				logger.warn("The scheduler's database is not answering; Quartet keeps trying: {}",
						Text.oneLine(NestedExceptionUtils.getMostSpecificCause(failure)));
			}
			inOutage = true;
			lastOutageNanos = now;
		}
		else if (!(failure instanceof ReportedElsewhere)) {
			loggedNanos.values().removeIf((logged) -> now - logged > REPEAT.toNanos());
			if (loggedNanos.putIfAbsent(duty + " " + failure.getClass().getName(), now) == null) {
				logger.error("The background duty '{}' failed and will be tried again", duty, failure);
			}
		}
	}

	/** Notes a check-in. It ends an outage once no duty has failed for a while. */
	public synchronized void answered() {
		if (inOutage && System.nanoTime() - lastOutageNanos > QUIET.toNanos()) {
			inOutage = false;
			logger.info("The scheduler's database has been answering again for {} s", QUIET.toSeconds());
		}
	}

	/** Marks a failure whose cause has a log line of its own. */
	public interface ReportedElsewhere {

	}

}
