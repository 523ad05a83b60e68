package dev.quartet.test;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

import dev.quartet.internal.enqueue.RunStore;
import dev.quartet.internal.run.HistoryEntry;
import dev.quartet.internal.run.QueuedRun;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/**
 * The queue of the current store. A run shows as soon as it is enqueued, so that a test
 * whose transaction never commits sees it, and goes again with a rollback.
 */
final class TestRuns implements MethodInterceptor {

	private final TestStore store;

	private final DueTriggers due;

	private final List<Runnable> listeners = new CopyOnWriteArrayList<>();

	private final List<Consumer<List<HistoryEntry>>> recorders = new CopyOnWriteArrayList<>();

	/** The store knows these as cancelled, but they never were. */
	private final Set<String> rolledBack = ConcurrentHashMap.newKeySet();

	TestRuns(TestStore store, DueTriggers due) {
		this.store = store;
		this.due = due;
	}

	void attachTo(RunStore runs) {
		rolledBack.clear();
		runs.onFinishes(() -> listeners.forEach(Runnable::run));
		runs.onRecorded((entries) -> recorders.forEach((recorder) -> recorder.accept(entries)));
	}

	@Override
	@SuppressWarnings("unchecked")
	public @Nullable Object invoke(MethodInvocation call) throws Throwable {
		RunStore runs = store.current().runs();
		UndoLog.Write forward = () -> TestStore.forward(runs, call);
		return switch (call.getMethod().getName()) {
			case "onFinishes" -> listeners.add((Runnable) call.getArguments()[0]);
			case "onRecorded" -> recorders.add((Consumer<List<HistoryEntry>>) call.getArguments()[0]);
			case "enqueue", "enqueueUnique" -> enqueue(call, forward);
			case "cancel" -> store.undoably(forward);
			case "retry" -> tellOfRollback(call, store.undoably(forward));
			case "find" -> rolledBack.contains(call.getArguments()[0]) ? Optional.empty() : forward.run();
			default -> forward.run();
		};
	}

	private @Nullable Object enqueue(MethodInvocation call, UndoLog.Write forward) throws Throwable {
		MemoryJobStore written = store.current();
		Object first = call.getArguments()[0];
		Object holder = UndoLog.atOnce(forward);
		for (Object one : (first instanceof List<?> all) ? all : List.of(Objects.requireNonNull(first))) {
			QueuedRun run = (QueuedRun) one;
			due.given(QueuedRun.keyOf(run.id()), run.dueAt());
			UndoLog.add(() -> {
				rolledBack.add(run.id());
				written.removeTrigger(QueuedRun.keyOf(run.id()));
			});
		}
		return tellOfRollback(call, holder);
	}

	/** The last argument is the caller's action for that case. */
	private static @Nullable Object tellOfRollback(MethodInvocation call, @Nullable Object result) {
		UndoLog.add((Runnable) Objects.requireNonNull(call.getArguments()[call.getArguments().length - 1]));
		return result;
	}

}
