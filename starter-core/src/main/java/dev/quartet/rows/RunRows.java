package dev.quartet.rows;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

import dev.quartet.cluster.Broadcaster;
import dev.quartet.cluster.News;
import dev.quartet.execution.QueuedRun;
import dev.quartet.jdbc.Blobs;
import dev.quartet.jdbc.Keys;
import dev.quartet.jdbc.Session;
import org.jspecify.annotations.Nullable;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;

/**
 * Stores queued runs and their unique keys.
 */
public final class RunRows {

	private static final int MAX_STATEMENT_BYTES = 8 * 1024 * 1024;

	private static final int MAX_STATEMENT_ROWS = 5_000;

	private final Blobs blobs;

	private final Blocking blocking;

	private final Broadcaster broadcaster;

	public RunRows(Blobs blobs, Blocking blocking, Broadcaster broadcaster) {
		this.blobs = blobs;
		this.blocking = blocking;
		this.broadcaster = broadcaster;
	}

	/** Stores the runs, and returns those that it could not because their job is gone. */
	public List<QueuedRun> insert(Session session, List<QueuedRun> runs) throws SQLException, JobPersistenceException {
		List<QueuedRun> jobless = insertQuietly(session, runs);
		broadcaster.announce(session, News.due(runs.stream().mapToLong(QueuedRun::dueAt).min().orElse(News.NEVER)));
		return jobless;
	}

	/** Like {@link #insert}, but wakes nobody. */
	public List<QueuedRun> insertQuietly(Session session, List<QueuedRun> runs)
			throws SQLException, JobPersistenceException {
		Map<JobKey, List<QueuedRun>> byJob = runs.stream().collect(Collectors.groupingBy(QueuedRun::job));
		Set<JobKey> held = blocking.held(session, byJob.keySet());
		List<QueuedRun> jobless = new ArrayList<>();
		for (JobKey job : Keys.inLockOrder(byJob.keySet())) {
			Iterator<QueuedRun> remaining = Objects.requireNonNull(byJob.get(job)).iterator();
			String state = held.contains(job) ? TriggerStates.BLOCKED : TriggerStates.WAITING;
			while (remaining.hasNext()) {
				jobless.addAll(insertSome(session, job, state, remaining));
			}
		}
		return jobless;
	}

	/**
	 * Gives the key to the run unless another has it, and returns the run that has it.
	 */
	public String takeKey(Session session, QueuedRun run, String key) throws SQLException {
		String job = run.job().getName();
		while (session.sql("insert-run-key").with("job", job).with("key", key).with("run", run.id()).update() == 0) {
			List<String> holder = session.sql("run-of-key").with("job", job).with("key", key).strings();
			if (!holder.isEmpty()) {
				return holder.get(0);
			}
		}
		return run.id();
	}

	public void releaseKeys(Session session, List<UniqueKey> keys) throws SQLException {
		session.sql("delete-run-key")
			.forEach(keys, (query,
					held) -> query.with("job", held.job().getName()).with("key", held.key()).with("run", held.runId()));
	}

	/** Releases the key of a run whose data, which names the key, can't be read. */
	public void releaseUnknownKey(Session session, JobKey job, String runId) throws SQLException {
		session.sql("delete-keys-of-run").with("job", job.getName()).with("run", runId).update();
	}

	private List<QueuedRun> insertSome(Session session, JobKey job, String state, Iterator<QueuedRun> remaining)
			throws SQLException, JobPersistenceException {
		List<QueuedRun> runs = new ArrayList<>();
		List<byte @Nullable []> data = new ArrayList<>();
		int bytes = 0;
		while (remaining.hasNext() && bytes < MAX_STATEMENT_BYTES && runs.size() < MAX_STATEMENT_ROWS) {
			QueuedRun run = remaining.next();
			byte[] encoded = blobs.encodeData(run.data());
			runs.add(run);
			data.add(encoded);
			bytes += (encoded != null) ? encoded.length : 0;
		}
		int stored = session.sql("insert-runs")
			.with("jobGroup", job.getGroup())
			.with("jobName", job.getName())
			.with("state", state)
			.texts("id", runs, QueuedRun::id)
			.numbers("due", runs, (run) -> Math.max(run.dueAt(), 1))
			.numbers("priority", runs, QueuedRun::priority)
			.with("data", data.toArray(byte[][]::new))
			.update();
		return (stored == 0) ? runs : List.of();
	}

	/** A unique key and the run that has it. */
	public record UniqueKey(JobKey job, String key, String runId) {

	}

}
