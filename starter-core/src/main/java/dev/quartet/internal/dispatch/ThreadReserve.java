package dev.quartet.internal.dispatch;

import java.sql.SQLException;
import java.time.Duration;

import dev.quartet.internal.jdbc.Database;
import dev.quartet.internal.jdbc.Timeouts;
import dev.quartet.internal.store.DueTriggerRepository;
import org.quartz.JobPersistenceException;

/**
 * The threads that a backlog leaves to schedules: a tenth, and at least one unless the
 * node has only one.
 */
public final class ThreadReserve {

	private static final long REFRESH_NANOS = Duration.ofSeconds(1).toNanos();

	private final Database database;

	private final DueTriggerRepository triggers;

	private final JobFilter filter;

	private boolean hasTriggers;

	private long readAtNanos = System.nanoTime() - REFRESH_NANOS;

	public ThreadReserve(Database database, DueTriggerRepository triggers, JobFilter filter) {
		this.database = database;
		this.triggers = triggers;
		this.filter = filter;
	}

	/** An application without annotated schedules keeps Quartz's use of all threads. */
	int limitOfOneShots(int threads) {
		return limit(threads, filter.servesAnnotatedSchedules());
	}

	int limitOfQueue(int threads) {
		return limit(threads, hasTriggers || filter.servesAnnotatedSchedules());
	}

	/** Finds out whether this node has any trigger to fire, at most once a second. */
	void refresh() throws SQLException, JobPersistenceException {
		if (System.nanoTime() - readAtNanos >= REFRESH_NANOS && !filter.servesAnnotatedSchedules()) {
			hasTriggers = database.read(Timeouts.SHORT, triggers::jobsOfNextTriggers)
				.stream()
				.anyMatch(filter::mayServe);
			readAtNanos = System.nanoTime();
		}
	}

	private static int limit(int threads, boolean hasSchedules) {
		return (hasSchedules && threads > 1) ? threads - Math.max(threads / 10, 1) : threads;
	}

}
