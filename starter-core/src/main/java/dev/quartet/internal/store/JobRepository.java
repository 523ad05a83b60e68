package dev.quartet.internal.store;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

import dev.quartet.internal.definition.JobCatalog;
import dev.quartet.internal.definition.MethodJob;
import dev.quartet.internal.definition.StoredJob;
import dev.quartet.internal.jdbc.Blobs;
import dev.quartet.internal.jdbc.Dialect;
import dev.quartet.internal.jdbc.Keys;
import dev.quartet.internal.jdbc.Lock;
import dev.quartet.internal.jdbc.RowBatch;
import dev.quartet.internal.jdbc.Session;
import org.jspecify.annotations.Nullable;
import org.quartz.Job;
import org.quartz.JobBuilder;
import org.quartz.JobDataMap;
import org.quartz.JobDetail;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;
import org.quartz.ObjectAlreadyExistsException;
import org.quartz.TriggerKey;
import org.quartz.impl.matchers.GroupMatcher;

import static dev.quartet.internal.store.QuartzTables.JOBS;
import static dev.quartet.internal.store.QuartzTables.TRIGGERS;
import static dev.quartet.internal.store.QuartzTables.TRIGGERS_OF_JOB;

/**
 * Stores, reads and locks jobs.
 */
public final class JobRepository {

	private static final String COLUMNS = """
			t.job_group, t.job_name, t.description AS job_description, t.job_class_name, t.is_durable, t.is_nonconcurrent,
			t.requests_recovery, t.job_data AS job_detail_data,
			"""
			+ JobRow.CHANGED_LIMIT;

	private final Blobs blobs;

	private final JobCatalog catalog;

	public JobRepository(Blobs blobs, JobCatalog catalog) {
		this.blobs = blobs;
		this.catalog = catalog;
	}

	public void store(Session session, Collection<? extends JobDetail> jobs, boolean replace)
			throws SQLException, JobPersistenceException {
		Map<JobKey, Encoded> pending = new HashMap<>();
		for (JobDetail job : jobs) {
			pending.put(job.getKey(), encode(job));
		}
		if (replace && session.dialect() == Dialect.MYSQL) {
			batch(session, Keys.inLockOrder(pending.keySet()).stream().map(pending::get).toList()).upsert();
			return;
		}
		// A job that is deleted between the two steps is inserted in the next round.
		while (!pending.isEmpty()) {
			batch(session, Keys.inLockOrder(pending.keySet()).stream().map(pending::get).toList()).insertNew(Lock.KEEP)
				.forEach(pending::remove);
			List<JobKey> existing = Keys.inLockOrder(pending.keySet());
			if (!existing.isEmpty() && !replace) {
				throw new ObjectAlreadyExistsException(Objects.requireNonNull(pending.get(existing.get(0))).job());
			}
			batch(session,
					JOBS.rows(session, existing)
						.lock(Lock.UPDATE)
						.expected()
						.keys()
						.stream()
						.map(pending::remove)
						.toList())
				.update();
		}
	}

	/** Stores the job unless one with its key exists. */
	public void storeIfAbsent(Session session, JobDetail job) throws SQLException, JobPersistenceException {
		batch(session, List.of(encode(job))).insertNew(Lock.KEEP);
	}

	public void storeData(Session session, Map<JobKey, JobDataMap> data) throws SQLException, JobPersistenceException {
		Map<JobKey, byte @Nullable []> encoded = new HashMap<>();
		for (Map.Entry<JobKey, JobDataMap> entry : data.entrySet()) {
			encoded.put(entry.getKey(), blobs.encodeData(entry.getValue()));
		}
		List<JobKey> keys = Keys.inLockOrder(data.keySet());
		JOBS.rows(session, keys).failIfLocked();
		session.sql("""
				UPDATE QRTZ_JOB_DETAILS {index PRIMARY} SET job_data = :data
				WHERE sched_name = :sched AND job_group = :group AND job_name = :name""")
			.forEach(keys, (query, key) -> query.key(key).with("data", encoded.get(key)));
	}

	public Optional<JobRow> row(Session session, JobKey key) throws SQLException {
		return JOBS.row(session, key).selectLatest(COLUMNS, JobRow::read).stream().findFirst();
	}

	public List<JobRow> rows(Session session, Collection<JobKey> keys) throws SQLException {
		return JOBS.rows(session, keys).select(COLUMNS, JobRow::read);
	}

	public @Nullable JobDetail find(Session session, JobKey key) throws SQLException, JobPersistenceException {
		Optional<JobRow> row = row(session, key);
		return row.isPresent() ? decode(row.get()) : null;
	}

	public List<JobDetail> find(Session session, GroupMatcher<JobKey> matcher)
			throws SQLException, JobPersistenceException {
		List<JobDetail> jobs = new ArrayList<>();
		for (JobRow row : session
			.sql("SELECT " + COLUMNS + " FROM QRTZ_JOB_DETAILS t WHERE sched_name = :sched AND job_group IN (:groups)")
			.with("groups", groups(session, matcher))
			.list(JobRow::read)) {
			jobs.add(decode(row));
		}
		return jobs;
	}

	public List<JobKey> keys(Session session, GroupMatcher<JobKey> matcher) throws SQLException {
		return session.sql(
				"SELECT job_group, job_name FROM QRTZ_JOB_DETAILS WHERE sched_name = :sched AND job_group IN (:groups)")
			.with("groups", groups(session, matcher))
			.listLatest(Keys::job);
	}

	public List<String> groups(Session session, GroupMatcher<JobKey> matcher) throws SQLException {
		return Groups.matching(session.sql("SELECT DISTINCT job_group FROM QRTZ_JOB_DETAILS WHERE sched_name = :sched"),
				matcher);
	}

	public int count(Session session) throws SQLException {
		return (int) session.sql("SELECT count(*) FROM QRTZ_JOB_DETAILS WHERE sched_name = :sched").number();
	}

	/**
	 * Keeps the jobs from being deleted during the transaction, and returns those that
	 * exist.
	 */
	public Set<JobKey> keep(Session session, Collection<JobKey> keys) throws SQLException {
		return new HashSet<>(JOBS.rows(session, Keys.inLockOrder(keys)).lock(Lock.KEEP).expected().keys());
	}

	/** Locks the jobs against any other use, and returns those that exist. */
	public List<JobKey> lock(Session session, Collection<JobKey> keys) throws SQLException {
		return JOBS.rows(session, Keys.inLockOrder(keys)).lock(Lock.DELETE).keys();
	}

	/** Returns those of the jobs that are deleted with their last trigger. */
	List<JobKey> nonDurable(Session session, Collection<JobKey> keys) throws SQLException {
		return JOBS.rows(session, Set.copyOf(keys))
			.where("NOT t.is_durable")
			.selectLatest("t.job_group, t.job_name", Keys::job);
	}

	/** Like {@link #lock}, for the jobs that are not durable. */
	List<JobKey> lockNonDurable(Session session, Collection<JobKey> keys) throws SQLException {
		return JOBS.rows(session, Keys.inLockOrder(keys)).where("NOT t.is_durable").lock(Lock.DELETE).keys();
	}

	/**
	 * Locks those of the no-overlap jobs that are neither locked nor running. They are
	 * read in a second statement, because a peer may have started or finished one since
	 * the first began.
	 */
	public List<JobRow> tryLockIdle(Session session, Collection<JobKey> keys) throws SQLException {
		List<JobKey> locked = JOBS.rows(session, keys).lock(Lock.TRY_UPDATE).keys();
		return JOBS.rows(session, locked).where("NOT " + QuartzTables.JOB_IS_BLOCKED).select(COLUMNS, JobRow::read);
	}

	/** Deletes those of the locked jobs that have no triggers, and returns them. */
	List<JobKey> deleteWithoutTriggers(Session session, List<JobKey> locked) throws SQLException {
		if (session.readsFromSnapshot()) {
			List<TriggerKey> triggers = TRIGGERS_OF_JOB.rows(session, locked)
				.selectLatest("t.trigger_group, t.trigger_name", Keys::trigger);
			Set<JobKey> inUse = new HashSet<>(TRIGGERS.rows(session, triggers)
				.lock(Lock.KEEP)
				.expected()
				.select("t.job_group, t.job_name", Keys::job));
			return JOBS.rows(session, locked.stream().filter((job) -> !inUse.contains(job)).toList()).expected().take();
		}
		List<JobKey> deleted = JOBS.rows(session, locked)
			.where("""
					(SELECT 1 FROM QRTZ_TRIGGERS r {index quartet_by_job}
					 WHERE r.sched_name = t.sched_name AND r.job_group = t.job_group AND r.job_name = t.job_name LIMIT 1) IS NULL""")
			.expected()
			.take();
		if (!deleted.isEmpty()) {
			// Skips the triggers and runs that this transaction has deleted, which are
			// locked.
			session.failIfSnapshotHides(
					(committed) -> !TRIGGERS_OF_JOB.rows(committed, deleted).lock(Lock.TRY_KEEP).keys().isEmpty()
							|| LaneRepository.hasUnlockedRuns(committed, deleted));
		}
		return deleted;
	}

	public JobDetail decode(JobRow row) throws JobPersistenceException {
		if (row.className() == null) {
			throw new JobPersistenceException("The job " + row.key() + " does not exist");
		}
		try {
			JobDetail job = withoutData(row);
			job.getJobDataMap().putAll(blobs.decodeData(row.data()));
			job.getJobDataMap().clearDirtyFlag();
			return job;
		}
		catch (ClassNotFoundException | LinkageError | ClassCastException ex) {
			throw new JobPersistenceException("The class of job " + row.key() + " can't be loaded as a job: " + ex, ex);
		}
	}

	/**
	 * Decodes all but the data. The name is a declared job's identity, so the class that
	 * this node declares goes before the stored one.
	 */
	public JobDetail withoutData(JobRow row) throws ClassNotFoundException {
		JobDetail declared = catalog.detail(row.key());
		Class<? extends Job> type = (declared != null) ? declared.getJobClass()
				: MethodJob.STORED_NAME.equals(row.className()) ? MethodJob.class
						: blobs.load(Objects.requireNonNull(row.className())).asSubclass(Job.class);
		JobDetail job = JobBuilder.newJob(type)
			.withIdentity(row.key())
			.withDescription(row.description())
			.storeDurably(row.durable())
			.requestRecovery(row.recoverable())
			.build();
		return new StoredJob(job,
				row.exclusive() || (declared instanceof StoredJob own && own.isConcurrentExecutionDisallowed()));
	}

	private Encoded encode(JobDetail job) throws JobPersistenceException {
		ColumnLimits.check("A job", job.getKey(), job.getDescription());
		blobs.register(job.getJobClass());
		return new Encoded(job, blobs.encodeData(job.getJobDataMap()));
	}

	private static RowBatch<JobKey, Encoded> batch(Session session, List<Encoded> jobs) {
		return JOBS.batch(session, jobs, (row) -> row.job().getKey())
			.text("description", (row) -> row.job().getDescription())
			.text("job_class_name", (row) -> StoredJob.classNameOf(row.job()))
			.flag("is_durable", (row) -> row.job().isDurable())
			.flag("is_nonconcurrent", (row) -> row.job().isConcurrentExecutionDisallowed())
			.flag("is_update_data", (row) -> row.job().isPersistJobDataAfterExecution())
			.flag("requests_recovery", (row) -> row.job().requestsRecovery())
			.blob("job_data", Encoded::data);
	}

	@SuppressWarnings("ArrayRecordComponent")
	private record Encoded(JobDetail job, byte @Nullable [] data) {

	}

}
