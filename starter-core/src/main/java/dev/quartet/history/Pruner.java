package dev.quartet.history;

import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;

import dev.quartet.Outcome;
import dev.quartet.cluster.Membership;
import dev.quartet.jdbc.Database;
import dev.quartet.jdbc.Patience;
import dev.quartet.support.BackgroundLoop;
import org.quartz.JobPersistenceException;

/**
 * Deletes old history in bounded batches. Nodes that prune at once skip each other's
 * rows.
 */
public final class Pruner implements BackgroundLoop.Duty {

	private static final int BATCH = 5_000;

	private static final Duration INTERVAL = Duration.ofMinutes(1);

	private static final Duration BREATHER = Duration.ofMillis(20);

	private final Database database;

	private final Membership membership;

	private final Retention retention;

	public Pruner(Database database, Membership membership, Retention retention) {
		this.database = database;
		this.membership = membership;
		this.retention = retention;
	}

	@Override
	public Duration step() throws SQLException, JobPersistenceException {
		return database.transaction(Patience.PATIENT, (session) -> {
			membership.fence(session, membership.lease());
			long now = membership.clock().now();
			boolean more = false;
			for (Outcome outcome : Outcome.values()) {
				more |= BATCH == session.sql("prune-history")
					.with("outcome", outcome.name())
					.with("before", now - retention.of(outcome).toMillis())
					.with("limit", BATCH)
					.update();
			}
			Duration shortest = Collections.min(List.of(INTERVAL, retention.successes(), retention.failures()));
			return more ? BREATHER : shortest;
		});
	}

}
