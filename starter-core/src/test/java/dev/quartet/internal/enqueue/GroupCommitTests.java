package dev.quartet.internal.enqueue;

import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.quartz.JobPersistenceException;

import static org.assertj.core.api.Assertions.assertThat;

class GroupCommitTests {

	private static final int CALLERS = 20;

	private final ExecutorService threads = Executors.newFixedThreadPool(CALLERS);

	private final Queue<Integer> stored = new ConcurrentLinkedQueue<>();

	private final AtomicInteger sharedFailures = new AtomicInteger();

	@AfterEach
	void stopThreads() {
		threads.shutdownNow();
	}

	@Test
	void refusedValueFailsOnlyItsCaller() {
		List<Boolean> outcomes = callUntilAGroupFails(
				(items) -> items.contains(7) ? new SQLException("No such character", "22P05") : null);

		assertThat(IntStream.range(0, CALLERS).filter((item) -> !outcomes.get(item))).containsExactly(7);
		assertThat(stored).hasSize(CALLERS - 1).doesNotHaveDuplicates();
	}

	@Test
	void interruptOfTheLeaderFailsOnlyTheLeader() {
		List<Boolean> outcomes = callUntilAGroupFails((items) -> (items.size() > 1)
				? new SQLTransientConnectionException("Interrupted", new InterruptedException()) : null);

		assertThat(outcomes).filteredOn((isStored) -> !isStored).hasSize(sharedFailures.get());
		assertThat(stored).hasSize(CALLERS - sharedFailures.get()).doesNotHaveDuplicates();
	}

	@Test
	void groupWhoseCommitIsInDoubtIsNotWrittenAgain() {
		Set<Integer> inDoubt = ConcurrentHashMap.newKeySet();

		callUntilAGroupFails(
				(items) -> (items.size() > 1 && inDoubt.addAll(items)) ? new SQLException("Closed", "08006") : null);

		assertThat(inDoubt).isNotEmpty().noneMatch(stored::contains);
	}

	@Test
	void callerJoinsAGroupWhoseWriterHasJustBegun() throws Exception {
		assertThat(groupsOfTwoCalls(Duration.ofMillis(1))).containsExactly(List.of(1, 2));
	}

	@Test
	void callerDoesNotJoinAGroupWhoseWriterIsStuck() throws Exception {
		assertThat(groupsOfTwoCalls(Duration.ofSeconds(1))).containsExactlyInAnyOrder(List.of(1), List.of(2));
	}

	/** The second call comes before the first one's writer has asked for its items. */
	private Queue<List<Integer>> groupsOfTwoCalls(Duration between) throws Exception {
		AtomicLong nanos = new AtomicLong();
		CompletableFuture<Void> begun = new CompletableFuture<>();
		CompletableFuture<Void> goOn = new CompletableFuture<>();
		Queue<List<Integer>> written = new ConcurrentLinkedQueue<>();
		GroupCommit<String, Integer> groups = new GroupCommit<>((key, group) -> {
			begun.complete(null);
			goOn.join();
			written.add(List.copyOf(group.get()));
		}, nanos::get);
		IntFunction<FutureTask<Boolean>> call = (item) -> new FutureTask<>(() -> {
			groups.store("job", item, 1);
			return true;
		});
		FutureTask<Boolean> first = call.apply(1);
		FutureTask<Boolean> second = call.apply(2);
		threads.execute(first);
		begun.join();
		nanos.set(between.toNanos());
		Thread late = new Thread(second);
		late.start();
		Awaitility.await().until(() -> late.getState() == Thread.State.WAITING);
		goOn.complete(null);
		first.get();
		second.get();
		return written;
	}

	/** Returns whether each caller of the last round has succeeded. */
	private List<Boolean> callUntilAGroupFails(Function<List<Integer>, SQLException> failures) {
		GroupCommit<String, Integer> groups = new GroupCommit<>((key, group) -> {
			// Callers gather meanwhile.
			LockSupport.parkNanos(Duration.ofMillis(5).toNanos());
			List<Integer> items = group.get();
			SQLException failure = failures.apply(items);
			if (failure != null) {
				sharedFailures.addAndGet((items.size() > 1) ? 1 : 0);
				throw failure;
			}
			stored.addAll(items);
		});
		List<Callable<Boolean>> calls = IntStream.range(0, CALLERS).<Callable<Boolean>>mapToObj((item) -> () -> {
			try {
				groups.store("job", item, 1);
				return true;
			}
			catch (SQLException | JobPersistenceException ex) {
				return false;
			}
		}).toList();
		return Awaitility.await().pollInSameThread().atMost(Duration.ofMinutes(1)).until(() -> {
			stored.clear();
			List<Boolean> outcomes = new ArrayList<>();
			for (Future<Boolean> call : threads.invokeAll(calls)) {
				outcomes.add(call.get());
			}
			return outcomes;
		}, (outcomes) -> sharedFailures.get() > 0);
	}

}
