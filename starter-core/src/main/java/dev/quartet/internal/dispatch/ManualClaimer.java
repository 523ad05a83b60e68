package dev.quartet.internal.dispatch;

import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

import dev.quartet.internal.cluster.Membership;
import dev.quartet.internal.completion.BatchCompleter;
import dev.quartet.internal.execution.ActiveRun;
import dev.quartet.internal.execution.ActiveRuns;
import dev.quartet.internal.execution.JobDurations;
import dev.quartet.internal.jdbc.Database;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.jdbc.Timeouts;
import dev.quartet.internal.store.RunRepository;
import dev.quartet.internal.store.RunRepository.DueTrigger;
import dev.quartet.internal.store.TriggerRow;
import org.quartz.JobPersistenceException;

/**
 * Claims and completes one run at a time for the test kit, which chooses what is due. It
 * works on the caller's thread, since a hand-over would take longer than the work.
 */
public final class ManualClaimer {

	private static final Duration THREAD_WAIT = Duration.ofDays(1);

	private final Database database;

	private final Membership membership;

	private final RunRepository runs;

	private final JobFilter filter;

	private final ClaimBatch batch;

	private final ActiveRuns active;

	private final BatchCompleter completer;

	public ManualClaimer(Database database, Membership membership, RunRepository runs, JobFilter filter,
			ClaimBatch batch, ActiveRuns active, BatchCompleter completer) {
		this.database = database;
		this.membership = membership;
		this.runs = runs;
		this.filter = filter;
		this.batch = batch;
		this.active = active;
		this.completer = completer;
	}

	/**
	 * Fires the triggers up to the horizon that pass the test, in order, until a run
	 * comes of one. The run has ended already if its time was skipped.
	 */
	public synchronized Optional<ActiveRun> claim(long horizon, Predicate<TriggerRow> isDue)
			throws SQLException, JobPersistenceException {
		if (membership.node().threads() == 0) {
			return Optional.empty();
		}
		filter.forgetContention();
		try {
			return database.transaction(Timeouts.LONG, (session) -> fireFirst(session, horizon, isDue))
				.map(this::register);
		}
		finally {
			active.claimEnded();
		}
	}

	/** Stores the result of a run that has ended. */
	public synchronized void complete(ActiveRun run)
			throws SQLException, JobPersistenceException, InterruptedException {
		for (Duration wait = completer.step(); run.hasEnded()
				&& active.owns(run.claim().id()); wait = completer.step()) {
			Thread.sleep(wait.toMillis());
		}
	}

	private Optional<ClaimBatch.Claimed> fireFirst(Session session, long horizon, Predicate<TriggerRow> isDue)
			throws SQLException, JobPersistenceException {
		for (int limit = 1;;) {
			List<DueTrigger> rows = runs.lockDue(session, filter.selection(), Long.MIN_VALUE, horizon, limit);
			DueTrigger due = rows.stream().filter((row) -> isDue.test(row.trigger())).findFirst().orElse(null);
			if (due != null) {
				ClaimBatch.Result result = batch.fire(session, membership.clock().now(), List.of(due),
						filter.admit(session, List.of(due.job())), new ClaimBudget(new JobDurations(), 1, false));
				if (result.leftSome()) {
					throw new JobPersistenceException("The claim was interrupted");
				}
				if (!result.claimed().isEmpty()) {
					return Optional.of(result.claimed().get(0));
				}
			}
			else if (rows.size() < limit) {
				return Optional.empty();
			}
			else {
				limit *= 2;
			}
		}
	}

	private ActiveRun register(ClaimBatch.Claimed claimed) {
		ActiveRun run = new ActiveRun(claimed.run(), claimed.bundle(), membership.lease(), completer, THREAD_WAIT);
		active.add(run);
		if (claimed.result() != null) {
			run.end(claimed.result());
		}
		return run;
	}

}
