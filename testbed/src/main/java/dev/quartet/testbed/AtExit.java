package dev.quartet.testbed;

import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.Supplier;

/**
 * Ends what is still running when the JVM exits. One hook does it all, newest first, so
 * that nodes stop before the database they use.
 */
final class AtExit {

	private static final Deque<Runnable> actions = new ConcurrentLinkedDeque<>();

	private static boolean exiting;

	static {
		Runtime.getRuntime().addShutdownHook(new Thread(AtExit::runAll, "testbed-exit"));
	}

	private AtExit() {
	}

	/** Runs code that starts and registers something, so that no exit falls between. */
	static synchronized <T> T unlessExiting(Supplier<T> start) {
		if (exiting) {
			throw new IllegalStateException("The JVM is exiting");
		}
		return start.get();
	}

	static void register(Runnable action) {
		actions.push(action);
	}

	static void cancel(Runnable action) {
		actions.remove(action);
	}

	private static void runAll() {
		synchronized (AtExit.class) {
			exiting = true;
		}
		for (Runnable action = actions.poll(); action != null; action = actions.poll()) {
			try {
				action.run();
			}
			catch (RuntimeException ex) {
				System.err.println("Could not clean up at exit: " + ex);
			}
		}
	}

}
