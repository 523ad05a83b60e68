package dev.quartet.operations;

import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiConsumer;

import dev.quartet.cluster.Membership;
import dev.quartet.jdbc.Database;
import dev.quartet.jdbc.Keys;
import dev.quartet.jdbc.Patience;
import dev.quartet.jdbc.Query;
import dev.quartet.jdbc.Session;
import dev.quartet.jdbc.Work;
import dev.quartet.support.BackgroundLoop;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;

/**
 * Stores this process's counts when they have changed. It writes totals, not increments,
 * so a write whose commit was not confirmed can be repeated.
 */
final class ActivityWriter implements BackgroundLoop.Duty {

	private static final Duration INTERVAL = Duration.ofSeconds(1);

	private final String writer = UUID.randomUUID().toString();

	private final Database database;

	private final Membership membership;

	private final Activity activity;

	private Set<Minute> storedMinutes = Set.of();

	private Map<JobKey, Instant> storedSuccesses = Map.of();

	ActivityWriter(Database database, Membership membership, Activity activity) {
		this.membership = membership;
		this.database = database;
		this.activity = activity;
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
			database.transaction(Patience.BRIEF, Work.of((session) -> {
				membership.fence(session, membership.lease());
				storeMinutes(session, changed);
				storeSuccesses(session, jobs, successes);
			}));
			storedMinutes = Set.copyOf(minutes);
			storedSuccesses = successes;
		}
		catch (SQLException ex) {
			// A peer is writing the same rows. The next round catches up.
			if (!Database.isLockTimeout(ex)) {
				throw ex;
			}
		}
		return INTERVAL;
	}

	private void storeMinutes(Session session, List<Minute> minutes) throws SQLException {
		for (Minute minute : minutes) {
			if (bind(session.sql("update-activity"), minute).update() == 0) {
				bind(session.sql("insert-activity"), minute).update();
				session.sql("prune-activity").with("before", minute.start() - Activity.KEPT.toMillis()).update();
			}
		}
	}

	private void storeSuccesses(Session session, List<JobKey> jobs, Map<JobKey, Instant> times) throws SQLException {
		BiConsumer<Query, JobKey> binder = (query, job) -> query.key(job)
			.with("ended", Objects.requireNonNull(times.get(job)).toEpochMilli());
		session.sql("insert-last-success")
			.forEach(jobs.stream().filter((job) -> !storedSuccesses.containsKey(job)).toList(), binder);
		session.sql("update-last-success").forEach(jobs, binder);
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
