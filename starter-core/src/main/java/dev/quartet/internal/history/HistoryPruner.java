package dev.quartet.internal.history;

import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

import dev.quartet.Outcome;
import dev.quartet.internal.cluster.Membership;
import dev.quartet.internal.jdbc.Database;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.jdbc.Timeouts;
import dev.quartet.internal.support.BackgroundLoop;
import org.quartz.JobPersistenceException;

/**
 * Deletes old history in bounded batches. Nodes that prune at once skip each other's
 * rows.
 */
public final class HistoryPruner implements BackgroundLoop.Duty {

	private static final int BATCH = 5_000;

	private static final Duration INTERVAL = Duration.ofMinutes(1);

	private static final Duration PAUSE = Duration.ofMillis(20);

	private final Database database;

	private final Membership membership;

	private final HistoryRepository history;

	private final Retention retention;

	/** How far it has come with the workflows whose records are left to delete. */
	private String after = "";

	/**
	 * The time at which each outcome's next batch begins, since an open transaction keeps
	 * the deleted rows before it in the index. The next pass begins anew, and finds the
	 * rows that this one has skipped.
	 */
	private final Map<Outcome, Long> reached = new EnumMap<>(Outcome.class);

	public HistoryPruner(Database database, Membership membership, HistoryRepository history, Retention retention) {
		this.history = history;
		this.database = database;
		this.membership = membership;
		this.retention = retention;
	}

	@Override
	public Duration step() throws SQLException, JobPersistenceException {
		return database.transaction(Timeouts.LONG, (session) -> {
			session.unlessCommitted(reached::clear);
			membership.fence(session);
			long now = membership.clock().now();
			String next = WorkflowRecords.deleteRest(session, after);
			after = Objects.requireNonNullElse(next, "");
			boolean more = next != null;
			for (Outcome outcome : Outcome.values()) {
				more |= prune(session, outcome, now - retention.of(outcome).toMillis());
			}
			if (!more) {
				reached.clear();
			}
			Duration shortest = Collections.min(List.of(INTERVAL, retention.successes(), retention.failures()));
			return more ? PAUSE : shortest;
		});
	}

	/** Deletes a batch, and returns whether it was full. */
	private boolean prune(Session session, Outcome outcome, long before) throws SQLException {
		List<AttemptKey> pruned = history.prune(session, outcome, reached.getOrDefault(outcome, Long.MIN_VALUE), before,
				BATCH);
		boolean full = pruned.size() == BATCH;
		reached.put(outcome, full ? pruned.stream().mapToLong(AttemptKey::endedAt).max().orElseThrow() : before);
		return full;
	}

}
