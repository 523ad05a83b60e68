package dev.quartet.support;

import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.core.NestedExceptionUtils;

/**
 * Logs an outage once, however many duties it hits and however often they try again.
 */
public final class FailureLog {

	private static final Logger logger = LoggerFactory.getLogger(FailureLog.class);

	/** Lost connections, exhausted resources, timeouts and server shutdowns. */
	private static final Set<String> OUTAGE_STATES = Set.of("08", "53", "57");

	private static final String IDLE_TRANSACTION_ENDED = "25P03";

	private final Set<String> cutOff = new HashSet<>();

	private final Map<String, String> lastFailures = new HashMap<>();

	/** Returns whether the database could not be reached, as opposed to saying no. */
	public static boolean isOutage(Throwable failure) {
		for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
			if (cause instanceof SQLException sql) {
				String state = sql.getSQLState();
				if (state == null || state.length() < 2 || OUTAGE_STATES.contains(state.substring(0, 2))
						|| state.equals(IDLE_TRANSACTION_ENDED)) {
					return true;
				}
			}
		}
		return false;
	}

	public synchronized void failed(String duty, Throwable failure) {
		if (isOutage(failure)) {
			if (cutOff.isEmpty()) {
				logger.warn("The scheduler's database is not answering; Quartet keeps trying: {}",
						Text.oneLine(NestedExceptionUtils.getMostSpecificCause(failure)));
			}
			cutOff.add(duty);
		}
		else if (!failure.toString().equals(lastFailures.put(duty, failure.toString()))) {
			logger.error("The background duty '{}' failed and will be tried again", duty, failure);
		}
	}

	public synchronized void recovered(String duty) {
		lastFailures.remove(duty);
		if (cutOff.remove(duty) && cutOff.isEmpty()) {
			logger.info("The scheduler's database is answering again");
		}
	}

}
