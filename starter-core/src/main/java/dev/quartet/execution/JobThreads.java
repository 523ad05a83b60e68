package dev.quartet.execution;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;

import org.jspecify.annotations.Nullable;
import org.quartz.spi.ThreadPool;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lets at most a fixed number of jobs run at once on any executor. Runs that were claimed
 * ahead wait here for a thread.
 */
public final class JobThreads implements ThreadPool {

	private static final Logger logger = LoggerFactory.getLogger(JobThreads.class);

	/**
	 * A claim waits this long for more threads, so that quick jobs come in full batches.
	 */
	private static final long GATHER_NANOS = 300_000;

	private final int size;

	private final Executor executor;

	private final Consumer<Boolean> onShutdown;

	private final ReentrantLock lock = new ReentrantLock();

	private final Condition workerLeft = lock.newCondition();

	private final Queue<Runnable> waiting = new ArrayDeque<>();

	private int workers;

	private boolean shutDown;

	/**
	 * Creates the pool.
	 * @param onShutdown is told whether to wait for the jobs that are running
	 */
	public JobThreads(int size, Executor executor, Consumer<Boolean> onShutdown) {
		this.size = size;
		this.executor = executor;
		this.onShutdown = onShutdown;
	}

	@Override
	public int blockForAvailableThreads() {
		lock.lock();
		try {
			while (workers == size && !shutDown) {
				workerLeft.await();
			}
			long patience = GATHER_NANOS;
			while (workers > 0 && patience > 0) {
				patience = workerLeft.awaitNanos(patience);
			}
			return size - workers;
		}
		catch (InterruptedException ex) {
			// Quartz interrupts its loop to halt it, and looks at its own flag next.
			return 0;
		}
		finally {
			lock.unlock();
		}
	}

	@Override
	public boolean runInThread(Runnable shell) {
		boolean late;
		lock.lock();
		try {
			late = shutDown;
			if (!late) {
				if (workers == size) {
					return waiting.add(shell);
				}
				workers++;
			}
		}
		finally {
			lock.unlock();
		}
		if (late) {
			// Quartz's loop had taken the run before it was told to halt.
			((RunShell) shell).handBack();
			return true;
		}
		try {
			executor.execute(() -> work(shell));
		}
		catch (RuntimeException | OutOfMemoryError ex) {
			logger.warn("No thread could be had for a job, which goes back to the queue: {}", ex.toString());
			for (Runnable refused = shell; refused != null; refused = next()) {
				((RunShell) refused).handBack();
			}
		}
		return true;
	}

	@Override
	public void shutdown(boolean waitForJobsToComplete) {
		lock.lock();
		try {
			shutDown = true;
			workerLeft.signalAll();
		}
		finally {
			lock.unlock();
		}
		onShutdown.accept(waitForJobsToComplete);
	}

	@Override
	public int getPoolSize() {
		return size;
	}

	@Override
	public void initialize() {
	}

	@Override
	public void setInstanceId(String instanceId) {
	}

	@Override
	public void setInstanceName(String instanceName) {
	}

	private void work(Runnable first) {
		for (Runnable shell = first; shell != null; shell = next()) {
			UserCode.call("A run could not be wound up", shell::run);
		}
	}

	/** Returns a waiting run, or else gives up the worker's place. */
	private @Nullable Runnable next() {
		lock.lock();
		try {
			Runnable shell = waiting.poll();
			if (shell == null) {
				workers--;
				if (workers == 0 || workers == size - 1) {
					workerLeft.signal();
				}
			}
			return shell;
		}
		finally {
			lock.unlock();
		}
	}

}
