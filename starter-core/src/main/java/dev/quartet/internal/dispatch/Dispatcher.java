package dev.quartet.internal.dispatch;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

import dev.quartet.internal.cluster.NodeSettings;
import dev.quartet.internal.cluster.Notification;
import dev.quartet.internal.execution.ActiveRun;
import dev.quartet.internal.execution.JobDurations;
import dev.quartet.internal.execution.Load;
import dev.quartet.internal.execution.Placement;
import dev.quartet.internal.execution.WorkerPool;
import dev.quartet.internal.support.BackgroundLoop;
import dev.quartet.internal.support.BackgroundLoops;

/**
 * The one thread that claims due runs and gives them to the workers: first those of
 * triggers, then those of the queue. It sleeps until a worker is free and the next run is
 * due, or a notification arrives.
 */
public final class Dispatcher implements BackgroundLoop.Duty {

	private static final Duration IDLE = Duration.ofSeconds(1);

	private final Claimer claimer;

	private final TriggerClaimer triggers;

	private final QueueClaimer queue;

	private final FairShares shares;

	private final JobDurations durations;

	private final WorkerPool workers;

	private final NodeSettings node;

	private final BackgroundLoop loop;

	private volatile boolean running;

	private volatile boolean idle;

	public Dispatcher(Claimer claimer, TriggerClaimer triggers, QueueClaimer queue, FairShares shares,
			JobDurations durations, WorkerPool workers, NodeSettings node, BackgroundLoops loops) {
		this.claimer = claimer;
		this.triggers = triggers;
		this.queue = queue;
		this.shares = shares;
		this.durations = durations;
		this.workers = workers;
		this.node = node;
		this.loop = loops.add("dispatcher", this);
		triggers.onDue(loop::wake);
		queue.onDue(loop::wake);
		workers.onRoom(loop::wake);
	}

	/** Lets claims go ahead. */
	public void activate() {
		claimer.resume();
		lookNow();
	}

	/** Begins or goes on dispatching, once it is activated. */
	public void resume() {
		running = true;
		loop.wake();
	}

	/** Stops claiming, and returns the runs that have not started. */
	public void standBy() {
		running = false;
		claimer.standBy();
	}

	/** Has both sources look for work. */
	public void lookNow() {
		announce(Notification.DUE_NOW, 0);
	}

	public void announce(Notification notification, long delayMillis) {
		triggers.announce(notification.triggerDueAt());
		queue.announce(notification, delayMillis);
	}

	/** Returns whether this node had a thread for a queued run when it last looked. */
	public boolean isIdle() {
		return running && idle;
	}

	@Override
	public Duration step() throws InterruptedException {
		if (!running) {
			return IDLE;
		}
		Load load = workers.load();
		shares.charge(workers.takeUsedNanos());
		if (dispatch(load, workers::start)) {
			return Duration.ZERO;
		}
		if (load.free() > 0 && load.waiting() > 0) {
			// Nothing else wants the free threads.
			workers.start(List.of(), List.of(), load.size());
		}
		idle = queue.hasThread(load);
		Duration pause = claimer.pause();
		return !pause.isZero() ? pause : (load.free() == 0) ? IDLE
				: queue.timeLeft(load, (node.threads() > 0) ? triggers.timeLeft(IDLE) : IDLE);
	}

	@Override
	public Duration longestStep() {
		return node.timeout();
	}

	/** Starts what fits the load, and returns whether there was anything. */
	public boolean dispatch(Load before, Starter starter) {
		long began = System.nanoTime();
		claimer.refresh(queue, before);
		List<ActiveRun> fired = (node.threads() > 0) ? claimer.claim(triggers, before) : List.of();
		Load load = start(fired, before, starter);
		// Prefetched runs would keep the threads that a trigger is waiting for.
		List<ActiveRun> queued = claimer.claim(queue, load.withPrefetch(load.mayPrefetch() && !triggers.isWaiting()));
		if (!queued.isEmpty()) {
			durations.recordClaim(System.nanoTime() - began);
		}
		start(queued, load, starter);
		return !fired.isEmpty() || !queued.isEmpty();
	}

	private Load start(List<ActiveRun> claimed, Load load, Starter starter) {
		List<ActiveRun> now = new ArrayList<>();
		List<ActiveRun> later = new ArrayList<>();
		for (ActiveRun run : claimed) {
			(run.placement().prefetched() ? later : now).add(run);
		}
		if (!claimed.isEmpty()) {
			starter.start(now, later, now.isEmpty() ? load.quickThreads() : 0);
		}
		return load.plus(placements(now), later.size());
	}

	private static List<Placement> placements(List<ActiveRun> runs) {
		return runs.stream().map(ActiveRun::placement).toList();
	}

	/** What gives runs their threads; see {@link WorkerPool#start}. */
	@FunctionalInterface
	public interface Starter {

		void start(List<ActiveRun> now, List<ActiveRun> later, int quickThreads);

	}

}
