package dev.quartet.internal.execution;

import java.sql.SQLException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;

import dev.quartet.Run;
import dev.quartet.internal.cluster.Membership;
import dev.quartet.internal.jdbc.Database;
import dev.quartet.internal.jdbc.SqlWork;
import dev.quartet.internal.jdbc.Timeouts;
import dev.quartet.internal.store.AttemptRepository;
import dev.quartet.internal.support.BackgroundLoop;
import dev.quartet.internal.support.BackgroundLoops;
import org.quartz.JobPersistenceException;

/**
 * Carries cancellations to this node's runs, and their progress to the database.
 */
public final class RunStatusSync implements BackgroundLoop.Duty {

	private static final Duration INTERVAL = Duration.ofMillis(500);

	private final Database database;

	private final Membership membership;

	private final ActiveRuns runs;

	private final BackgroundLoop loop;

	private final AtomicBoolean cancelRequested = new AtomicBoolean();

	public RunStatusSync(Database database, Membership membership, ActiveRuns runs, BackgroundLoops loops) {
		this.database = database;
		this.membership = membership;
		this.runs = runs;
		this.loop = loops.add("run-status", this);
	}

	public void lookForCancels() {
		if (!runs.all().isEmpty()) {
			cancelRequested.set(true);
			loop.wake();
		}
	}

	@Override
	public Duration step() throws SQLException, JobPersistenceException {
		if (cancelRequested.getAndSet(false)) {
			for (String id : database.statement(Timeouts.MEDIUM, AttemptRepository::cancelled)) {
				ActiveRun run = runs.get(id);
				if (run != null) {
					run.stop(StopReason.CANCELLED);
				}
			}
		}
		Map<String, Run.Progress> progress = new LinkedHashMap<>();
		for (ActiveRun run : runs.all()) {
			Run.Progress latest = run.lease().isValid() ? run.takeProgress() : null;
			if (latest != null) {
				progress.put(run.claim().id(), latest);
			}
		}
		if (!progress.isEmpty()) {
			database.transaction(Timeouts.MEDIUM, SqlWork.of((session) -> {
				membership.fence(session);
				AttemptRepository.storeProgress(session, progress);
			}));
		}
		return INTERVAL;
	}

}
