package dev.quartet.internal.enqueue;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

import dev.quartet.internal.jdbc.Database;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.jdbc.SqlWork;
import dev.quartet.internal.jdbc.Timeouts;
import dev.quartet.internal.run.QueuedRun;
import org.jspecify.annotations.Nullable;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;

/**
 * Stores the single runs that threads enqueue at the same time, outside any transaction,
 * with one statement and one commit. A lone caller does not wait.
 */
final class GroupCommit {

	/** A group waits no longer than this for the one before it, which may be stuck. */
	private static final long MAX_WAIT_MILLIS = 5;

	private static final int MAX_RUNS = 100;

	/** A larger run goes alone, so that its size can't fail the others. */
	private static final int MAX_SIZE = 16 * 1024;

	private final Database database;

	private final Writer writer;

	/** The latest group of each job, until it is stored. Other jobs have other locks. */
	private final Map<JobKey, Group> latest = new HashMap<>();

	GroupCommit(Database database, Writer writer) {
		this.database = database;
		this.writer = writer;
	}

	/** Returns once the run is committed. A failure is that of its whole group. */
	void store(QueuedRun run) throws SQLException, JobPersistenceException {
		if (run.size() > MAX_SIZE || Thread.currentThread().isInterrupted()) {
			write(List.of(run));
			return;
		}
		Group before;
		Group group;
		synchronized (latest) {
			before = latest.get(run.job());
			group = (before != null && before.open && before.runs.size() < MAX_RUNS) ? before : new Group();
			group.runs.add(run);
			latest.put(run.job(), group);
		}
		if (group.equals(before)) {
			group.awaitCommit();
		}
		else {
			lead(run.job(), group, before);
		}
	}

	private void lead(JobKey job, Group group, @Nullable Group before) throws SQLException, JobPersistenceException {
		try {
			boolean interrupted = before != null && !before.awaitEnd();
			synchronized (latest) {
				group.open = false;
			}
			try {
				write(group.runs);
			}
			finally {
				if (interrupted) {
					Thread.currentThread().interrupt();
				}
			}
			group.failure.complete(Optional.empty());
		}
		catch (SQLException | JobPersistenceException | RuntimeException | Error ex) {
			group.failure.complete(Optional.of(ex));
			throw ex;
		}
		finally {
			synchronized (latest) {
				latest.remove(job, group);
			}
		}
	}

	private void write(List<QueuedRun> runs) throws SQLException, JobPersistenceException {
		database.statement(Timeouts.LONG, SqlWork.of((session) -> writer.insert(session, runs)));
	}

	/** Stores runs of one job. */
	interface Writer {

		void insert(Session session, List<QueuedRun> runs) throws SQLException, JobPersistenceException;

	}

	private static final class Group {

		final List<QueuedRun> runs = new ArrayList<>();

		final CompletableFuture<Optional<Throwable>> failure = new CompletableFuture<>();

		boolean open = true;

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

		void awaitCommit() throws JobPersistenceException {
			Throwable cause = failure.join().orElse(null);
			if (cause instanceof IllegalArgumentException) {
				throw new IllegalArgumentException(cause.getMessage(), cause);
			}
			if (cause != null) {
				throw new JobPersistenceException("The scheduler's database call failed: " + cause.getMessage(), cause);
			}
		}

	}

}
