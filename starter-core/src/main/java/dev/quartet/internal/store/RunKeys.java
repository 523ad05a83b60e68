package dev.quartet.internal.store;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

import dev.quartet.internal.cluster.Notifier;
import dev.quartet.internal.jdbc.Lock;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.run.QueuedRun;
import dev.quartet.internal.store.RunKeyRepository.RunKey;
import org.jspecify.annotations.Nullable;
import org.quartz.JobPersistenceException;

/**
 * The rules of unique keys. A key has one run, from its enqueueing to its last attempt.
 * If that run has started and must not absorb new work, one follower waits for the key.
 */
public final class RunKeys {

	private final RunRepository runs;

	private final Notifier notifier;

	public RunKeys(RunRepository runs, Notifier notifier) {
		this.runs = runs;
		this.notifier = notifier;
	}

	/** Gives a run its key if that is free, and returns the run that has it. */
	public String take(Session session, QueuedRun run) throws SQLException {
		return RunKeyRepository.take(session, RunKey.of(run));
	}

	/**
	 * Finds out what becomes of a run whose key another run has.
	 * @param caller the run on whose thread the call is made
	 * @return the run that stands for it: that other run or its follower, which may be
	 * this one and is then stored. Nothing if the key has to be taken again
	 */
	public Optional<String> joinOrFollow(Session session, QueuedRun run, String holder, @Nullable String caller)
			throws SQLException, JobPersistenceException {
		if (holder.equals(caller) || AttemptRepository.isCancelled(session, holder)) {
			for (RunRepository.Row row : runs.lock(session, List.of(holder), Lock.UPDATE)) {
				// It may have ended and been retried since.
				return Optional.of((row.state() == RunState.RUNNING) ? follow(session, row.run(), run) : holder);
			}
		}
		else if (RunKeyRepository.isStored(session, holder)) {
			// A snapshot still shows a cancelled run that has just ended.
			boolean ended = session.readsFromSnapshot() && !take(session, run).equals(holder);
			return ended ? Optional.empty() : Optional.of(holder);
		}
		takeFrom(session, run, holder);
		return Optional.empty();
	}

	/** Like {@link #take}, but also takes a key whose run is gone. */
	public String takeOver(Session session, QueuedRun run) throws SQLException {
		String holder = take(session, run);
		while (!holder.equals(run.id()) && !RunKeyRepository.isStored(session, holder)) {
			takeFrom(session, run, holder);
			holder = take(session, run);
		}
		return holder;
	}

	/** Frees the keys of runs that have ended, or gives them to their followers. */
	public void release(Session session, List<QueuedRun> ended) throws SQLException {
		List<RunKey> free = new ArrayList<>();
		for (QueuedRun run : ended) {
			if (run.run().uniqueKey() != null) {
				QueuedRun follower = lockFollower(session, run).orElse(null);
				if (follower == null) {
					free.add(RunKey.of(run));
				}
				else {
					RunKeyRepository.passOn(session, RunKey.of(run), follower.id());
					runs.queue(session, follower.id());
					notifier.announce(session, RunWriter.notificationOf(List.of(follower)));
				}
			}
		}
		RunKeyRepository.release(session, free);
	}

	/**
	 * The holder has just ended, or a node of another kind has deleted it or is ending
	 * it.
	 */
	private static void takeFrom(Session session, QueuedRun run, String holder) throws SQLException {
		RunKey key = RunKey.of(run);
		RunKeyRepository.passOn(session, new RunKey(key.job(), key.key(), holder), run.id());
	}

	private String follow(Session session, QueuedRun locked, QueuedRun run)
			throws SQLException, JobPersistenceException {
		Optional<QueuedRun> follower = lockFollower(session, locked);
		if (follower.isPresent()) {
			return follower.get().id();
		}
		runs.insert(session, List.of(run), RunState.FOLLOWING);
		runs.setFollower(session, locked.id(), run.id());
		return run.id();
	}

	/** A follower that was cancelled has left only its id. */
	private Optional<QueuedRun> lockFollower(Session session, QueuedRun run) throws SQLException {
		String follower = run.run().follower();
		return runs.lock(session, (follower != null) ? List.of(follower) : List.of(), Lock.UPDATE)
			.stream()
			.filter((row) -> row.state() == RunState.FOLLOWING)
			.map(RunRepository.Row::run)
			.findFirst();
	}

}
