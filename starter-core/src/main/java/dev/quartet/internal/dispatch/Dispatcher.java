package dev.quartet.internal.dispatch;

import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

import dev.quartet.internal.cluster.NodeSettings;
import dev.quartet.internal.execution.ActiveRun;
import dev.quartet.internal.execution.WorkerPool;
import dev.quartet.internal.support.BackgroundLoop;
import dev.quartet.internal.support.BackgroundLoops;

/**
 * The one thread that claims due runs and gives them to the workers. It sleeps until a
 * worker is free and the next run is due, or a notification arrives.
 */
public final class Dispatcher implements BackgroundLoop.Duty {

	private static final Duration IDLE = Duration.ofSeconds(1);

	private final Claimer claimer;

	private final PrefetchBuffer prefetched;

	private final WorkerPool workers;

	private final DueTime due;

	private final Duration longestStep;

	private final BackgroundLoop loop;

	private volatile boolean running;

	public Dispatcher(Claimer claimer, PrefetchBuffer prefetched, WorkerPool workers, DueTime due, NodeSettings node,
			BackgroundLoops loops) {
		this.claimer = claimer;
		this.prefetched = prefetched;
		this.workers = workers;
		this.due = due;
		this.longestStep = node.timeout();
		this.loop = loops.add("dispatcher", this);
		due.onEarlier(loop::wake);
		workers.onFree(loop::wake);
	}

	/** Begins or goes on dispatching, once the claimer has resumed. */
	public void resume() {
		running = true;
		loop.wake();
	}

	/** Stops claiming, and returns the runs that have not started. */
	public void standBy() {
		running = false;
		claimer.standBy();
	}

	@Override
	public Duration step() throws InterruptedException {
		int free = running ? workers.awaitFree() : 0;
		return (free == 0) ? IDLE : dispatch(free, workers::start) ? Duration.ZERO : due.timeLeft(IDLE);
	}

	@Override
	public Duration longestStep() {
		return longestStep;
	}

	/** Starts runs for this many free threads, and returns whether there were any. */
	public boolean dispatch(int free, Consumer<List<ActiveRun>> starter) {
		List<ActiveRun> buffered = prefetched.take(free);
		List<ActiveRun> runs = buffered.isEmpty() ? claimer.claim(free) : buffered;
		if (!runs.isEmpty()) {
			starter.accept(runs);
			claimer.prefetch(free);
		}
		return !runs.isEmpty();
	}

}
