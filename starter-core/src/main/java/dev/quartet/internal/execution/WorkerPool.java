package dev.quartet.internal.execution;

import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;

import dev.quartet.internal.support.UserCode;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lets at most a fixed number of jobs run at once on any executor. Prefetched runs wait
 * here for a thread.
 */
public final class WorkerPool {

	private static final Logger logger = LoggerFactory.getLogger(WorkerPool.class);

	/**
	 * A claim waits this long for more threads, so that quick jobs come in full batches.
	 */
	private static final long GATHER_NANOS = 300_000;

	private final int size;

	private final Executor executor;

	private final Consumer<ActiveRun> runner;

	private final ReentrantLock lock = new ReentrantLock();

	private final Condition idle = lock.newCondition();

	private final Queue<ActiveRun> waiting = new ArrayDeque<>();

	private Runnable onFree = () -> {
	};

	private int workers;

	public WorkerPool(int size, Executor executor, Consumer<ActiveRun> runner) {
		this.size = size;
		this.executor = executor;
		this.runner = runner;
	}

	/** Tells the listener when a thread becomes free while all were busy. */
	public void onFree(Runnable listener) {
		onFree = listener;
	}

	/**
	 * Returns the number of free threads. If some are, it gives the others a moment to
	 * finish too.
	 */
	public int awaitFree() throws InterruptedException {
		lock.lock();
		try {
			long nanos = GATHER_NANOS;
			while (workers > 0 && workers < size && nanos > 0) {
				nanos = idle.awaitNanos(nanos);
			}
			return size - workers;
		}
		finally {
			lock.unlock();
		}
	}

	public void start(List<ActiveRun> runs) {
		int direct;
		lock.lock();
		try {
			direct = Math.min(runs.size(), size - workers);
			workers += direct;
			waiting.addAll(runs.subList(direct, runs.size()));
		}
		finally {
			lock.unlock();
		}
		runs.subList(0, direct).forEach(this::startWorker);
	}

	private void startWorker(ActiveRun first) {
		try {
			executor.execute(() -> forEachFrom(first, runner));
		}
		catch (RuntimeException | OutOfMemoryError ex) {
			logger.warn("No thread could be started for a run, which returns to the queue: {}", ex.toString());
			forEachFrom(first, ActiveRun::handBack);
		}
	}

	private void forEachFrom(ActiveRun first, Consumer<ActiveRun> action) {
		for (ActiveRun run = first; run != null; run = next()) {
			ActiveRun current = run;
			UserCode.call("A run could not be ended", () -> action.accept(current));
		}
	}

	/** Returns a waiting run, or else counts the worker as free. */
	private @Nullable ActiveRun next() {
		lock.lock();
		try {
			ActiveRun run = waiting.poll();
			if (run == null) {
				workers--;
				if (workers == size - 1) {
					onFree.run();
				}
				if (workers == 0) {
					idle.signal();
				}
			}
			return run;
		}
		finally {
			lock.unlock();
		}
	}

}
