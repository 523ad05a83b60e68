package dev.quartet.internal.operations;

import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;

import dev.quartet.internal.cluster.Membership;
import dev.quartet.internal.definition.JobCatalog;
import dev.quartet.internal.history.HistoryRepository;
import dev.quartet.internal.jdbc.Database;
import dev.quartet.internal.jdbc.Keys;
import dev.quartet.internal.jdbc.Lock;
import dev.quartet.internal.jdbc.Query;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.jdbc.SqlErrors;
import dev.quartet.internal.jdbc.Table;
import dev.quartet.internal.jdbc.Timeouts;
import dev.quartet.internal.jdbc.Work;
import dev.quartet.internal.support.BackgroundLoop;
import dev.quartet.internal.support.BackgroundLoops;
import dev.quartet.internal.support.Text;
import dev.quartet.spi.Minute;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stores this process's counts when they have changed. It writes totals, not increments,
 * so a write whose commit was not confirmed can be repeated.
 */
public final class ActivityWriter implements BackgroundLoop.Duty {

	private static final Logger logger = LoggerFactory.getLogger(ActivityWriter.class);

	private static final Duration INTERVAL = Duration.ofSeconds(1);

	private static final Table<JobKey> LAST_SUCCESSES = Table.byJob("QRTZ_LAST_SUCCESSES");

	private final String writer = UUID.randomUUID().toString();

	private final Database database;

	private final Membership membership;

	private final Activity activity;

	private Set<Minute> storedMinutes = Set.of();

	private Map<JobKey, Instant> storedSuccesses = Map.of();

	private final BackgroundLoop loop;

	public ActivityWriter(Database database, Membership membership, HistoryRepository history, JobCatalog catalog,
			BackgroundLoops loops) {
		this.membership = membership;
		this.database = database;
		this.activity = new Activity(catalog);
		this.loop = loops.add("activity", this);
		history.onRecorded(activity::add);
	}

	/** Writes the last counts, once the loops have stopped. */
	public void finish() {
		// A loop that has outlived its stop is stuck on the database, as this would be.
		if (loop.isAlive()) {
			return;
		}
		try {
			step();
		}
		catch (SQLException | JobPersistenceException ex) {
			logger.warn("This node's last runs are missing from charts and from times of last success: {}",
					Text.oneLine(ex));
		}
	}

	@Override
	public Duration step() throws SQLException, JobPersistenceException {
		List<Minute> minutes = activity.minutes(0);
		Map<JobKey, Instant> successes = activity.lastSuccesses();
		List<Minute> changed = minutes.stream().filter((minute) -> !storedMinutes.contains(minute)).toList();
		List<JobKey> jobs = Keys.inLockOrder(successes.entrySet()
			.stream()
			.filter((success) -> !success.getValue().equals(storedSuccesses.get(success.getKey())))
			.map(Map.Entry::getKey)
			.toList());
		if (changed.isEmpty() && jobs.isEmpty()) {
			return INTERVAL;
		}
		try {
			database.transaction(Timeouts.MEDIUM, Work.of((session) -> {
				membership.fence(session);
				storeMinutes(session, changed);
				storeSuccesses(session, jobs, successes);
			}));
			storedMinutes = Set.copyOf(minutes);
			storedSuccesses = successes;
		}
		catch (SQLException ex) {
			// A peer is writing the same rows. The next round catches up.
			if (!SqlErrors.isLockTimeout(ex)) {
				throw ex;
			}
		}
		return INTERVAL;
	}

	private void storeMinutes(Session session, List<Minute> minutes) throws SQLException {
		for (Minute minute : minutes) {
			if (bind(
					session
						.sql("""
								UPDATE QRTZ_ACTIVITY
								SET succeeded = :succeeded, failed = :failed, started = :started, lateness_sum = :latenessSum, lateness_max = :latenessMax
								WHERE sched_name = :sched AND minute_start = :minute AND writer = :writer"""),
					minute)
				.update() == 0) {
				bind(session
					.sql("""
							INSERT INTO QRTZ_ACTIVITY (sched_name, minute_start, writer, succeeded, failed, started, lateness_sum, lateness_max)
							VALUES (:sched, :minute, :writer, :succeeded, :failed, :started, :latenessSum, :latenessMax)"""),
						minute)
					.update();
				session.sql("DELETE FROM QRTZ_ACTIVITY WHERE sched_name = :sched AND minute_start < :before")
					.with("before", minute.start() - Activity.KEPT.toMillis())
					.update();
			}
		}
	}

	private void storeSuccesses(Session session, List<JobKey> jobs, Map<JobKey, Instant> times) throws SQLException {
		Function<JobKey, Long> time = (job) -> Objects.requireNonNull(times.get(job)).toEpochMilli();
		LAST_SUCCESSES
			.batch(session, jobs.stream().filter((job) -> !storedSuccesses.containsKey(job)).toList(), (job) -> job)
			.number("ended_at", time::apply)
			.insertNew(Lock.KEEP);
		session.sql("""
				UPDATE QRTZ_LAST_SUCCESSES SET ended_at = :ended
				WHERE sched_name = :sched AND job_group = :group AND job_name = :name AND ended_at < :ended""")
			.forEach(jobs, (query, job) -> query.key(job).with("ended", time.apply(job)));
	}

	private Query bind(Query query, Minute minute) {
		return query.with("minute", minute.start())
			.with("writer", writer)
			.with("succeeded", minute.succeeded())
			.with("failed", minute.failed())
			.with("started", minute.started())
			.with("latenessSum", minute.latenessSum())
			.with("latenessMax", minute.latenessMax());
	}

}
