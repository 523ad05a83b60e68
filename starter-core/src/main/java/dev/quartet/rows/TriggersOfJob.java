package dev.quartet.rows;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;

import dev.quartet.jdbc.Keys;
import dev.quartet.jdbc.Session;
import org.quartz.JobKey;
import org.quartz.TriggerKey;

/**
 * Finds a job's earliest triggers in one state. No index has both job and state, and
 * either may cover a large backlog, so this goes through the index with less to read.
 */
final class TriggersOfJob {

	private static final long FIRST_COUNT = 200;

	private TriggersOfJob() {
	}

	static List<Timed> waiting(Session session, JobKey job, int limit) throws SQLException {
		return session.sql(hasFewerThanAreWaiting(session, job) ? "waiting-by-job" : "waiting-by-time")
			.key(job)
			.with("limit", limit)
			.list(Timed::read);
	}

	static List<Timed> blocked(Session session, JobKey job, int limit) throws SQLException {
		return session.sql("blocked-of-job").key(job).with("limit", limit).list(Timed::read);
	}

	/** Counts both only as far as it takes to tell. */
	private static boolean hasFewerThanAreWaiting(Session session, JobKey job) throws SQLException {
		for (long limit = FIRST_COUNT;; limit *= 8) {
			if (session.sql("count-some-of-job").key(job).with("limit", limit).number() < limit) {
				return true;
			}
			if (session.sql("count-some-waiting").with("limit", limit).number() < limit) {
				return false;
			}
		}
	}

	/** A trigger with its next time, which is not positive if it has none. */
	record Timed(TriggerKey key, long time) {

		static Timed read(ResultSet row) throws SQLException {
			return new Timed(Keys.trigger(row), row.getLong("next_fire_time"));
		}

	}

}
