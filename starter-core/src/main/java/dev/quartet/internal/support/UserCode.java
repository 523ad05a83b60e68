package dev.quartet.internal.support;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.spi.LoggingEventBuilder;

/**
 * Calls the application's code where its failure must not stop what follows.
 */
public final class UserCode {

	private static final Logger logger = LoggerFactory.getLogger(UserCode.class);

	private UserCode() {
	}

	/** Runs the action, and logs and returns whatever it throws. */
	public static @Nullable Throwable call(String problem, Action action) {
		try {
			action.run();
			return null;
		}
		catch (Throwable ex) {
			log(logger.atError(), problem, ex);
			return ex;
		}
	}

	/** Logs any exception, at a bounded length. */
	public static void log(LoggingEventBuilder event, String message, Throwable failure) {
		try {
			event.setCause(Throwables.printable(failure)).log(message);
		}
		catch (Throwable ex) {
			logger.error("{}: {}", message, Text.stackTrace(failure));
		}
	}

	@FunctionalInterface
	public interface Action {

		void run() throws Throwable;

	}

}
