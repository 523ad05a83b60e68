package dev.quartet.internal.enqueue;

import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

import dev.quartet.internal.jdbc.SqlErrors;
import org.jspecify.annotations.Nullable;
import org.quartz.JobPersistenceException;

/**
 * Stores the items that threads bring at the same time, outside any transaction, with one
 * commit. A lone caller does not wait.
 *
 * @param <K> what the items of a group have in common
 * @param <T> an item
 */
public final class GroupCommit<K, T> {

	/**
	 * A group waits no longer than this for the one before it, which may be stuck. For
	 * the same reason, nobody joins a group whose writer began longer ago.
	 */
	private static final long MAX_WAIT_MILLIS = 5;

	private static final int MAX_ITEMS = 100;

	/** A larger item goes alone, so that its size can't fail the others. */
	private static final int MAX_SIZE = 16 * 1024;

	private final Writer<K, T> writer;

	private final LongSupplier nanoTime;

	/** The latest group of each key, until it is stored. */
	private final Map<K, Group<T>> latest = new HashMap<>();

	public GroupCommit(Writer<K, T> writer) {
		this(writer, System::nanoTime);
	}

	GroupCommit(Writer<K, T> writer, LongSupplier nanoTime) {
		this.writer = writer;
		this.nanoTime = nanoTime;
	}

	/**
	 * Returns once the item is written. A failure is that of the whole group, unless one
	 * caller has caused it and nothing is stored. Each item is then written alone.
	 */
	public void store(K key, T item, long size) throws SQLException, JobPersistenceException {
		if (size > MAX_SIZE || Thread.currentThread().isInterrupted()) {
			writer.write(key, () -> List.of(item));
			return;
		}
		Group<T> before;
		Group<T> group;
		synchronized (latest) {
			before = latest.get(key);
			group = (before != null && before.takesMoreAt(nanoTime.getAsLong())) ? before : new Group<>();
			group.items.add(item);
			latest.put(key, group);
		}
		if (!(group.equals(before) ? group.awaitCommit() : lead(key, group, before))) {
			writer.write(key, () -> List.of(item));
		}
	}

	/**
	 * The database has refused a value, or the leader was interrupted before it began.
	 */
	private static boolean isOneCallersFault(Throwable failure) {
		return SqlErrors.isBadValue(failure) || (failure instanceof SQLTransientConnectionException
				&& failure.getCause() instanceof InterruptedException);
	}

	/** Returns false if the leader's item has to be written alone. */
	private boolean lead(K key, Group<T> group, @Nullable Group<T> before)
			throws SQLException, JobPersistenceException {
		try {
			boolean interrupted = before != null && !before.awaitEnd();
			group.beganNanos = nanoTime.getAsLong();
			try {
				writer.write(key, () -> close(group));
			}
			finally {
				close(group);
				if (interrupted) {
					Thread.currentThread().interrupt();
				}
			}
			group.failure.complete(Optional.empty());
			return true;
		}
		catch (SQLException | JobPersistenceException | RuntimeException | Error ex) {
			group.failure.complete(Optional.of(ex));
			if (SqlErrors.isBadValue(ex) && group.items.size() > 1) {
				return false;
			}
			throw ex;
		}
		finally {
			synchronized (latest) {
				latest.remove(key, group);
			}
		}
	}

	private List<T> close(Group<T> group) {
		synchronized (latest) {
			group.open = false;
			return group.items;
		}
	}

	/** Stores a group, and commits. */
	public interface Writer<K, T> {

		/** Callers can join until it asks for the items, so it should ask late. */
		void write(K key, Supplier<List<T>> items) throws SQLException, JobPersistenceException;

	}

	private static final class Group<T> {

		final List<T> items = new ArrayList<>();

		final CompletableFuture<Optional<Throwable>> failure = new CompletableFuture<>();

		boolean open = true;

		volatile @Nullable Long beganNanos;

		boolean takesMoreAt(long nanos) {
			Long began = beganNanos;
			return open && items.size() < MAX_ITEMS
					&& (began == null || nanos - began < TimeUnit.MILLISECONDS.toNanos(MAX_WAIT_MILLIS));
		}

		/** Returns false if the wait was interrupted. */
		boolean awaitEnd() {
			try {
				failure.get(MAX_WAIT_MILLIS, TimeUnit.MILLISECONDS);
				return true;
			}
			catch (ExecutionException | TimeoutException ex) {
				return true;
			}
			catch (InterruptedException ex) {
				return false;
			}
		}

		/** Returns false if the item has to be written alone. */
		boolean awaitCommit() throws JobPersistenceException {
			Throwable cause = failure.join().orElse(null);
			if (cause == null || isOneCallersFault(cause)) {
				return cause == null;
			}
			if (cause instanceof IllegalArgumentException) {
				throw new IllegalArgumentException(cause.getMessage(), cause);
			}
			throw new JobPersistenceException("The scheduler's database call failed: " + cause.getMessage(), cause);
		}

	}

}
