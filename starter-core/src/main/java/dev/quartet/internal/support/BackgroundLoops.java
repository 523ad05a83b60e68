package dev.quartet.internal.support;

import java.util.List;
import java.util.Set;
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

	/** Returns the names of the duties that have stalled. */
	public List<String> stalled() {
		return loops.stream().filter(BackgroundLoop::isStalled).map(BackgroundLoop::name).toList();
	}

	/** Returns the names of the loops that are not running. */
	public List<String> stopped() {
		return loops.stream().filter((loop) -> !loop.isAlive()).map(BackgroundLoop::name).toList();
	}

	public FailureLog failures() {
		return failures;
	}

	/** Drops all other loops. Call it before the start. */
	public void keepOnly(Set<String> names) {
		loops.removeIf((loop) -> !names.contains(loop.name()));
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
