package dev.quartet.internal.execution;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;

import dev.quartet.internal.support.UserCode;
import org.jspecify.annotations.Nullable;
import org.quartz.JobKey;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lets at most a fixed number of jobs run at once on any executor. Prefetched runs wait
 * here for the threads that have quick runs, so a slow job does not lose its thread to
 * them.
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

	private final Set<Worker> workers = new HashSet<>();

	/** Runs that take the next thread that ends a run. */
	private final Queue<ActiveRun> first = new ArrayDeque<>();

	private final Queue<ActiveRun> prefetched = new ArrayDeque<>();

	private Map<JobKey, Long> usedNanos = new HashMap<>();

	private Runnable onRoom = () -> {
	};

	private int lowWater;

	private int sharing;

	private int quick;

	public WorkerPool(int size, Executor executor, Consumer<ActiveRun> runner) {
		this.size = size;
		this.executor = executor;
		this.runner = runner;
	}

	/**
	 * Tells the listener when a thread becomes free, or prefetched runs are running out.
	 */
	public void onRoom(Runnable listener) {
		onRoom = listener;
	}

	/** If some threads are free, it first gives the others a moment to finish too. */
	public Load load() throws InterruptedException {
		lock.lock();
		try {
			long nanos = GATHER_NANOS;
			while (!workers.isEmpty() && workers.size() < size && waiting() == 0 && nanos > 0) {
				nanos = idle.awaitNanos(nanos);
			}
			return new Load(size, workers.stream().map((worker) -> worker.run.placement()).toList(), waiting(),
					quick > 0 && waiting() <= lowWater);
		}
		finally {
			lock.unlock();
		}
	}

	/** Returns the thread time that each share has used since the last call. */
	public Map<JobKey, Long> takeUsedNanos() {
		lock.lock();
		try {
			Map<JobKey, Long> used = usedNanos;
			usedNanos = new HashMap<>();
			return used;
		}
		finally {
			lock.unlock();
		}
	}

	/**
	 * Starts runs, and has others wait.
	 * @param quickThreads how many threads the waiting ones were claimed for
	 */
	public void start(List<ActiveRun> now, List<ActiveRun> later, int quickThreads) {
		List<Worker> started = new ArrayList<>();
		lock.lock();
		try {
			for (ActiveRun run : now) {
				if (workers.size() < size) {
					started.add(new Worker(run));
				}
				else {
					first.add(run);
				}
			}
			later.forEach((run) -> ((run.placement().share() == null) ? first : prefetched).add(run));
			lowWater = later.isEmpty() ? lowWater : later.size() / 2;
			// Threads that ran out of runs during the claim come back.
			while (workers.size() < size && quick < Math.max(quickThreads, 1) && waiting() > 0) {
				ActiveRun run = poll(true);
				if (run == null) {
					break;
				}
				started.add(new Worker(run));
			}
		}
		finally {
			lock.unlock();
		}
		started.forEach(Worker::start);
	}

	private int waiting() {
		return first.size() + prefetched.size();
	}

	private @Nullable ActiveRun poll(boolean forQuickThread) {
		ActiveRun next = prefetched.peek();
		return !first.isEmpty() ? first.remove()
				: (next != null && forQuickThread && sharing < next.placement().limit()) ? prefetched.remove() : null;
	}

	/** A busy thread. It is created and changed only under the pool's lock. */
	private final class Worker {

		private ActiveRun run;

		Worker(ActiveRun run) {
			this.run = run;
			workers.add(this);
			count(1);
		}

		void start() {
			try {
				executor.execute(() -> forEachRun(runner));
			}
			catch (RuntimeException | OutOfMemoryError ex) {
				logger.warn("No thread could be started for a run, which returns to the queue: {}", ex.toString());
				forEachRun(ActiveRun::handBack);
			}
		}

		private void forEachRun(Consumer<ActiveRun> action) {
			long began;
			do {
				began = System.nanoTime();
				UserCode.call("A run could not be ended", () -> action.accept(run));
			}
			while (advance(System.nanoTime() - began));
		}

		/** Takes a waiting run, or else counts the thread as free. */
		private boolean advance(long tookNanos) {
			lock.lock();
			try {
				count(-1);
				JobKey share = run.placement().share();
				if (share != null) {
					usedNanos.merge(share, tookNanos, Long::sum);
				}
				ActiveRun next = poll(run.placement().quick() || quick == 0);
				if (next != null) {
					run = next;
					count(1);
				}
				else if (workers.remove(this) && workers.isEmpty()) {
					idle.signal();
				}
				if (next == null || waiting() == lowWater) {
					onRoom.run();
				}
				return next != null;
			}
			finally {
				lock.unlock();
			}
		}

		private void count(int change) {
			sharing += (run.placement().share() != null) ? change : 0;
			quick += run.placement().quick() ? change : 0;
		}

	}

}
