package dev.quartet.internal.enqueue;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

import dev.quartet.RunResult;
import dev.quartet.internal.cluster.Notifier;
import dev.quartet.internal.history.HistoryRepository;
import dev.quartet.internal.payload.Json;
import dev.quartet.internal.run.HistoryEntry;
import dev.quartet.internal.store.Chunks;
import dev.quartet.internal.support.BackgroundLoop;
import dev.quartet.internal.support.BackgroundLoops;
import org.quartz.JobPersistenceException;

import org.springframework.scheduling.SchedulingException;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/**
 * Completes the futures of everyone on this node who waits for a run, with one thread and
 * one query for all of them.
 */
public final class ResultWaiters {

	private static final Duration GAP = Duration.ofMillis(20);

	/** The least time between searches for runs that the store no longer knows. */
	private static final Duration SEARCH_GAP = Duration.ofSeconds(1);

	private static final Duration MAX_GAP = Duration.ofMillis(500);

	private static final int PAUSE_PER_POLL_TIME = 3;

	private static final int CALLBACK_THREADS = 4;

	private final RunLookup runs;

	private final Notifier notifier;

	private final Supplier<Duration> pollInterval;

	private final Json json;

	private final Map<String, Set<Waiter>> waiters = new ConcurrentHashMap<>();

	/** The runs that have got a waiter since the last poll began. */
	private final BlockingQueue<String> unpolled = new LinkedBlockingQueue<>();

	/** Callers' callbacks run here, so that a slow one does not hold up the query. */
	private final ExecutorService callbacks;

	private final BackgroundLoop loop;

	private volatile boolean closed;

	private long nextSearchNanos = System.nanoTime();

	public ResultWaiters(RunLookup runs, HistoryRepository history, Notifier notifier, Supplier<Duration> pollInterval,
			Json json, BackgroundLoops loops) {
		this.runs = runs;
		this.notifier = notifier;
		this.pollInterval = pollInterval;
		this.json = json;
		CustomizableThreadFactory threads = new CustomizableThreadFactory("quartet-callback-");
		threads.setDaemon(true);
		this.callbacks = Executors.newFixedThreadPool(CALLBACK_THREADS, threads);
		this.loop = loops.add("waiters", this::poll);
		history.onRecorded((entries) -> entries.stream().filter(HistoryEntry::last).forEach(this::deliver));
		notifier.subscribe((notification, delayMillis) -> {
			if (notification.finishes() && !waiters.isEmpty()) {
				loop.wake();
			}
		});
	}

	/** Fails the futures that are still waiting. Their runs go on. */
	public void close() {
		closed = true;
		waiters.keySet().forEach(this::failClosed);
		callbacks.shutdown();
	}

	/** Returns a future of the run's end, at the given attempt or a later one. */
	@SuppressWarnings("FutureReturnValueIgnored")
	CompletableFuture<RunResult> await(String runId, int firstAttempt, PendingCommit commit) {
		Waiter waiter = new Waiter(firstAttempt, commit, new CompletableFuture<>());
		waiters.compute(runId, (id, present) -> {
			Set<Waiter> all = (present != null) ? present : ConcurrentHashMap.newKeySet();
			all.add(waiter);
			return all;
		});
		waiter.future().whenComplete((result, failure) -> forget(runId, waiter));
		commit.onRollback(() -> waiter.future()
			.completeExceptionally(new SchedulingException("The transaction that enqueued the run did not commit")));
		if (closed) {
			failClosed(runId);
		}
		else {
			unpolled.add(runId);
			loop.wake();
		}
		return waiter.future();
	}

	private void fail(String runId, RuntimeException failure) {
		waiters.getOrDefault(runId, Set.of()).forEach((waiter) -> waiter.future().completeExceptionally(failure));
	}

	private Duration poll() throws JobPersistenceException, InterruptedException {
		unpolled.clear();
		if (waiters.isEmpty()) {
			return pollInterval.get();
		}
		notifier.askForFinishesWhile(() -> !waiters.isEmpty());
		long began = System.nanoTime();
		deliverFinished(List.copyOf(waiters.keySet()));
		boolean searches = began - nextSearchNanos >= 0;
		if (searches) {
			failForgotten();
			nextSearchNanos = System.nanoTime() + Math.max(SEARCH_GAP.toNanos(), 10 * (System.nanoTime() - began));
		}
		pause(Math.max(GAP.toNanos(), Math.min(PAUSE_PER_POLL_TIME * (System.nanoTime() - began), MAX_GAP.toNanos())));
		return searches ? pollInterval.get()
				: Collections.min(List.of(pollInterval.get(), Duration.ofNanos(nextSearchNanos - System.nanoTime())));
	}

	/**
	 * Keeps polling in vain to a bounded share of the time. New waiters get one look
	 * meanwhile, or a caller who waits for a batch run by run would have a pause for
	 * each.
	 */
	private void pause(long nanos) throws JobPersistenceException, InterruptedException {
		long end = System.nanoTime() + nanos;
		for (long left = nanos; left > 0; left = end - System.nanoTime()) {
			String first = unpolled.poll(left, TimeUnit.NANOSECONDS);
			if (first == null) {
				return;
			}
			long began = System.nanoTime();
			List<String> runIds = new ArrayList<>(List.of(first));
			unpolled.drainTo(runIds, Chunks.SIZE - 1);
			if (!deliverFinished(runIds)) {
				long now = System.nanoTime();
				TimeUnit.NANOSECONDS.sleep(Math.min(PAUSE_PER_POLL_TIME * (now - began), end - now));
			}
		}
	}

	/** Returns whether any of the runs has finished. */
	private boolean deliverFinished(List<String> runIds) throws JobPersistenceException {
		boolean any = false;
		for (List<String> chunk : Chunks.of(runIds)) {
			List<HistoryEntry> finished = runs.finished(chunk);
			finished.forEach(this::deliver);
			any |= !finished.isEmpty();
		}
		return any;
	}

	private void failForgotten() throws JobPersistenceException {
		List<String> runIds = waiters.entrySet()
			.stream()
			.filter((entry) -> entry.getValue().stream().noneMatch((waiter) -> waiter.commit().isOpen()))
			.map(Map.Entry::getKey)
			.toList();
		for (String runId : runIds.isEmpty() ? runIds : runs.forgotten(runIds)) {
			SchedulingException failure = new SchedulingException(
					"Run " + runId + " was rolled back, or is no longer in the history");
			waiters.getOrDefault(runId, Set.of())
				.forEach((waiter) -> finish(runId, waiter, () -> waiter.future().completeExceptionally(failure)));
		}
	}

	private void deliver(HistoryEntry entry) {
		for (Waiter waiter : waiters.getOrDefault(entry.runId(), Set.of())) {
			if (entry.attempt().number() >= waiter.firstAttempt()) {
				RunResult result = new StoredResult(entry, runs, json);
				finish(entry.runId(), waiter, () -> waiter.future().complete(result));
			}
		}
	}

	private void finish(String runId, Waiter waiter, Runnable completion) {
		forget(runId, waiter);
		try {
			callbacks.execute(completion);
		}
		catch (RejectedExecutionException shutDown) {
			completion.run();
		}
	}

	private void forget(String runId, Waiter waiter) {
		waiters.computeIfPresent(runId, (id, all) -> {
			all.remove(waiter);
			return all.isEmpty() ? null : all;
		});
	}

	private void failClosed(String runId) {
		fail(runId, new SchedulingException("This node shut down while waiting for run " + runId + ", which goes on"));
	}

	private record Waiter(int firstAttempt, PendingCommit commit, CompletableFuture<RunResult> future) {

	}

}
