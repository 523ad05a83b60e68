package dev.quartet.firing;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

import dev.quartet.cluster.LeaseLostException;
import dev.quartet.cluster.News;
import dev.quartet.execution.MethodJob;
import dev.quartet.jdbc.Database;
import dev.quartet.jdbc.Keys;
import dev.quartet.jdbc.Patience;
import dev.quartet.jdbc.Session;
import dev.quartet.rows.Blocking;
import dev.quartet.rows.TriggerStates;
import dev.quartet.support.BackgroundLoop;
import dev.quartet.support.BackgroundLoops;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;
import org.quartz.TriggerKey;

/**
 * Blocks and frees the triggers of the jobs that it is given, after the transactions that
 * could not; see {@link Blocking}. It takes locks only if there is something to change.
 */
final class BlockReview {

	private static final int JOBS_PER_ROUND = 100;

	private static final int TRIGGERS_PER_ROUND = 10_000;

	private static final Duration LOCKED_WAIT = Duration.ofMillis(100);

	private static final Duration IDLE = Duration.ofHours(1);

	private final Node node;

	private final Blocking blocking;

	private final BackgroundLoop loop;

	private final Set<JobKey> pending = ConcurrentHashMap.newKeySet();

	BlockReview(Node node, BackgroundLoops loops) {
		this.node = node;
		this.blocking = node.tables().blocking();
		this.loop = loops.add("blocked-triggers", () -> step(false));
		blocking.reviewedBy(this::add);
	}

	void add(Collection<JobKey> jobs) {
		if (!jobs.isEmpty()) {
			pending.addAll(jobs);
			loop.wake();
		}
	}

	/**
	 * Reviews the pending jobs, and returns when to do so again.
	 * @param leaving whether to free whole backlogs, since no node may be left to do it
	 */
	Duration step(boolean leaving) throws SQLException, JobPersistenceException {
		if (!pending.isEmpty() && !node.membership().lease().isValid()) {
			return node.membership().node().checkInInterval();
		}
		List<JobKey> jobs = List.copyOf(pending);
		int moved = 0;
		for (int from = 0; from < jobs.size(); from += JOBS_PER_ROUND) {
			moved += round(jobs.subList(from, Math.min(from + JOBS_PER_ROUND, jobs.size())), leaving);
		}
		return pending.isEmpty() ? IDLE : (moved > 0) ? Duration.ZERO : LOCKED_WAIT;
	}

	/** A job stays pending until a round finds nothing to change. */
	private int round(List<JobKey> jobs, boolean leaving) throws SQLException, JobPersistenceException {
		jobs.forEach(pending::remove);
		boolean done = false;
		try {
			int moved = node.database().transaction(Patience.BRIEF, (session) -> review(session, jobs, leaving));
			done = true;
			return moved;
		}
		catch (SQLException ex) {
			if (Database.isLockTimeout(ex)) {
				return 0;
			}
			throw ex;
		}
		finally {
			pending.addAll(done ? List.of() : jobs);
		}
	}

	private int review(Session session, List<JobKey> jobs, boolean leaving) throws SQLException, LeaseLostException {
		boolean present = node.membership().fence(session, node.membership().lease()).hasStockNodes();
		List<Job> wrong = new ArrayList<>();
		for (Job job : read(session, jobs, present)) {
			if (!toMove(session, job, present || leaving, 1).isEmpty()) {
				wrong.add(job);
			}
		}
		if (wrong.isEmpty()) {
			return 0;
		}
		List<JobKey> keys = wrong.stream().map(Job::key).toList();
		pending.addAll(keys);
		node.tables().stock().lock(session);
		// As in a claim, a no-overlap job's row is locked so that the job stays idle.
		List<JobKey> locked = session.sql("try-lock-jobs")
			.keys(wrong.stream().filter((job) -> job.exclusive() && !job.held()).map(Job::key).toList())
			.list(Keys::job);
		int moved = 0;
		for (Job job : read(session, keys, present)) {
			if (moved < TRIGGERS_PER_ROUND && (job.held() || !job.exclusive() || locked.contains(job.key()))) {
				moved += move(session, job, toMove(session, job, present || leaving, TRIGGERS_PER_ROUND - moved));
			}
		}
		return moved;
	}

	private List<TriggerKey> toMove(Session session, Job job, boolean whole, int limit) throws SQLException {
		if (job.held()) {
			return blocking.waiting(session, job.key(), limit);
		}
		return (whole || !job.exclusive()) ? blocking.blocked(session, job.key(), limit)
				: blocking.next(session, job.key());
	}

	private int move(Session session, Job job, List<TriggerKey> triggers) throws SQLException {
		if (job.held()) {
			return blocking.move(session, triggers, TriggerStates.WAITING, TriggerStates.BLOCKED);
		}
		int freed = blocking.move(session, triggers, TriggerStates.BLOCKED, TriggerStates.WAITING);
		node.broadcaster().announce(session, (freed > 0) ? News.DUE_NOW : News.NONE);
		return freed;
	}

	/**
	 * Beside stock nodes, the triggers of annotated methods and missing jobs are held.
	 */
	private static Collection<Job> read(Session session, List<JobKey> keys, boolean present) throws SQLException {
		Map<JobKey, Job> jobs = new HashMap<>();
		keys.forEach((key) -> jobs.put(key, new Job(key, false, present)));
		session.sql("jobs-to-review")
			.keys(keys)
			.list((row) -> Job.read(row, present))
			.forEach((job) -> jobs.put(job.key(), job));
		return jobs.values();
	}

	/**
	 * A job under review.
	 *
	 * @param exclusive whether stock might run it, and must not overlap it
	 * @param held whether its triggers must be blocked now
	 */
	private record Job(JobKey key, boolean exclusive, boolean held) {

		static Job read(ResultSet row, boolean present) throws SQLException {
			return MethodJob.class.getName().equals(row.getString("job_class_name"))
					? new Job(Keys.job(row), false, present)
					: new Job(Keys.job(row), row.getBoolean("is_nonconcurrent"), row.getBoolean("is_running"));
		}

	}

}
