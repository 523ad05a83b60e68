package dev.quartet.rows;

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

import dev.quartet.execution.JobCatalog;
import dev.quartet.execution.StoredJob;
import dev.quartet.jdbc.Blobs;
import dev.quartet.jdbc.Keys;
import dev.quartet.jdbc.Session;
import org.jspecify.annotations.Nullable;
import org.quartz.Job;
import org.quartz.JobBuilder;
import org.quartz.JobDataMap;
import org.quartz.JobDetail;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;
import org.quartz.ObjectAlreadyExistsException;
import org.quartz.impl.matchers.GroupMatcher;

/**
 * Stores and reads jobs.
 */
public final class JobRows {

	private final Blobs blobs;

	private final JobCatalog catalog;

	public JobRows(Blobs blobs, JobCatalog catalog) {
		this.blobs = blobs;
		this.catalog = catalog;
	}

	public void store(Session session, Collection<? extends JobDetail> jobs, boolean replace)
			throws SQLException, JobPersistenceException {
		Map<JobKey, Encoded> pending = new HashMap<>();
		for (JobDetail job : jobs) {
			Limits.check("A job", job.getKey(), job.getDescription());
			pending.put(job.getKey(), new Encoded(job, blobs.encodeData(job.getJobDataMap())));
		}
		// A job that is deleted between the two steps goes round again.
		while (!pending.isEmpty()) {
			insert(session, Keys.inLockOrder(pending.keySet()).stream().map(pending::get).toList())
				.forEach(pending::remove);
			for (JobKey key : Keys.inLockOrder(pending.keySet())) {
				Encoded existing = Objects.requireNonNull(pending.get(key));
				if (!replace) {
					throw new ObjectAlreadyExistsException(existing.job());
				}
				if (update(session, existing)) {
					pending.remove(key);
				}
			}
		}
	}

	/** Stores the job unless one with its key exists. */
	public void storeIfAbsent(Session session, JobDetail job) throws SQLException, JobPersistenceException {
		Limits.check("A job", job.getKey(), job.getDescription());
		insert(session, List.of(new Encoded(job, blobs.encodeData(job.getJobDataMap()))));
	}

	public void storeData(Session session, Map<JobKey, JobDataMap> data) throws SQLException, JobPersistenceException {
		Map<JobKey, byte @Nullable []> encoded = new HashMap<>();
		for (Map.Entry<JobKey, JobDataMap> entry : data.entrySet()) {
			encoded.put(entry.getKey(), blobs.encodeData(entry.getValue()));
		}
		session.sql("update-job-data")
			.forEach(Keys.inLockOrder(data.keySet()), (query, key) -> query.key(key).with("data", encoded.get(key)));
	}

	public Optional<JobRow> row(Session session, JobKey key) throws SQLException {
		return session.sql("job").key(key).first(JobRow::read);
	}

	public @Nullable JobDetail find(Session session, JobKey key) throws SQLException, JobPersistenceException {
		Optional<JobRow> row = row(session, key);
		return row.isPresent() ? decode(row.get()) : null;
	}

	public List<JobDetail> find(Session session, GroupMatcher<JobKey> matcher)
			throws SQLException, JobPersistenceException {
		List<JobDetail> jobs = new ArrayList<>();
		for (JobRow row : session.sql("jobs-in-groups").texts("groups", groups(session, matcher)).list(JobRow::read)) {
			jobs.add(decode(row));
		}
		return jobs;
	}

	public List<JobKey> keys(Session session, GroupMatcher<JobKey> matcher) throws SQLException {
		return session.sql("job-keys").texts("groups", groups(session, matcher)).list(Keys::job);
	}

	public List<String> groups(Session session, GroupMatcher<JobKey> matcher) throws SQLException {
		return Groups.matching(session, "job-groups", matcher);
	}

	/**
	 * Keeps the jobs from being deleted during the transaction; returns those that exist.
	 */
	public Set<JobKey> keep(Session session, Collection<JobKey> keys) throws SQLException {
		return new HashSet<>(session.sql("keep-jobs").keys(Keys.inLockOrder(keys)).list(Keys::job));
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

	private static List<JobKey> insert(Session session, List<Encoded> jobs) throws SQLException {
		return session.sql("insert-jobs")
			.keys(jobs.stream().map((row) -> row.job().getKey()).toList())
			.texts("description", jobs, (row) -> row.job().getDescription())
			.texts("class", jobs, (row) -> row.job().getJobClass().getName())
			.flags("durable", jobs, (row) -> row.job().isDurable())
			.flags("exclusive", jobs, (row) -> row.job().isConcurrentExecutionDisallowed())
			.flags("persistent", jobs, (row) -> row.job().isPersistJobDataAfterExecution())
			.flags("recoverable", jobs, (row) -> row.job().requestsRecovery())
			.blobs("data", jobs, Encoded::data)
			.list(Keys::job);
	}

	private static boolean update(Session session, Encoded row) throws SQLException {
		JobDetail job = row.job();
		return session.sql("update-job")
			.key(job.getKey())
			.with("description", job.getDescription())
			.with("class", job.getJobClass().getName())
			.with("durable", job.isDurable())
			.with("exclusive", job.isConcurrentExecutionDisallowed())
			.with("persistent", job.isPersistJobDataAfterExecution())
			.with("recoverable", job.requestsRecovery())
			.with("data", row.data())
			.update() > 0;
	}

	@SuppressWarnings("ArrayRecordComponent")
	private record Encoded(JobDetail job, byte @Nullable [] data) {

	}

}
