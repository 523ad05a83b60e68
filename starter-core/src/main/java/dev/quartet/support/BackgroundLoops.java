package dev.quartet.support;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * A node's background loops, which start and stop together.
 */
public final class BackgroundLoops {

	private final List<BackgroundLoop> loops = new CopyOnWriteArrayList<>();

	private final FailureLog failures = new FailureLog();

	public BackgroundLoop add(String name, BackgroundLoop.Duty duty) {
		BackgroundLoop loop = new BackgroundLoop(name, duty, failures);
		loops.add(loop);
		return loop;
	}

	public List<BackgroundLoop> all() {
		return List.copyOf(loops);
	}

	public FailureLog failures() {
		return failures;
	}

	public void start() {
		loops.forEach(BackgroundLoop::start);
	}

	/** Stops all loops. One that is stuck on a silent connection is not waited for. */
	public void stop() {
		loops.forEach(BackgroundLoop::requestStop);
		long since = System.nanoTime();
		try {
			for (BackgroundLoop loop : loops) {
				loop.awaitStop(since);
			}
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
		}
	}

}
