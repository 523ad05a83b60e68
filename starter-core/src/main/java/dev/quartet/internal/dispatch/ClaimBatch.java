package dev.quartet.internal.dispatch;

import java.sql.SQLException;
import java.time.Duration;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

import dev.quartet.internal.execution.ActiveRuns;
import dev.quartet.internal.history.HistoryRepository;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.run.AttemptResult;
import dev.quartet.internal.run.ClaimedRun;
import dev.quartet.internal.store.Coexistence;
import dev.quartet.internal.store.FiredTriggerRepository;
import dev.quartet.internal.store.JobRepository;
import dev.quartet.internal.store.JobRow;
import dev.quartet.internal.store.RunRepository;
import dev.quartet.internal.store.RunRepository.DueTrigger;
import dev.quartet.internal.store.TriggerDetailRepository;
import dev.quartet.internal.store.TriggerRow;
import org.jspecify.annotations.Nullable;
import org.quartz.JobDetail;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;
import org.quartz.TriggerKey;
import org.quartz.impl.jdbcjobstore.Constants;
import org.quartz.spi.TriggerFiredBundle;

/**
 * Fires the triggers that one claim has locked, and writes the outcome for all at once.
 */
public final class ClaimBatch {

	/** After this long, a claim leaves its other rows to the next one. */
	private static final long MAX_NANOS = Duration.ofMillis(500).toNanos();

	private final JobRepository jobs;

	private final TriggerFirer firer;

	private final RunRepository runs;

	private final HistoryRepository history;

	private final Coexistence coexistence;

	private final ActiveRuns active;

	/** The triggers on which earlier claims ran out of memory. */
	private final Set<TriggerKey> oversized = new HashSet<>();

	public ClaimBatch(JobRepository jobs, TriggerFirer firer, RunRepository runs, HistoryRepository history,
			Coexistence coexistence, ActiveRuns active) {
		this.jobs = jobs;
		this.firer = firer;
		this.runs = runs;
		this.history = history;
		this.coexistence = coexistence;
		this.active = active;
	}

	/**
	 * Fires as many of the rows as the budget allows.
	 * @param admitted the jobs that may start
	 */
	Result fire(Session session, long now, List<DueTrigger> rows, Map<JobKey, JobRow> admitted, ClaimBudget budget)
			throws SQLException, JobPersistenceException {
		List<TriggerRow> refused = rows.stream()
			.filter((row) -> row.job().exclusive() && !admitted.containsKey(row.job().key()))
			.map(DueTrigger::trigger)
			.toList();
		TriggerFirer.Pass pass = firer.begin(session, now);
		long deadline = System.nanoTime() + MAX_NANOS;
		boolean leftSome = false;
		for (Iterator<DueTrigger> remaining = rows.iterator(); remaining.hasNext() && !leftSome;) {
			DueTrigger row = remaining.next();
			JobRow jobRow = admitted.get(row.trigger().job());
			try {
				if (jobRow != null) {
					JobDetail job = jobs.decode(jobRow);
					leftSome = !budget.allows(job) || (!pass.advances.isEmpty() && System.nanoTime() - deadline > 0);
					if (!leftSome && pass.fire(row, job, budget) && job.isConcurrentExecutionDisallowed()) {
						admitted.remove(job.getKey());
					}
				}
			}
			catch (InterruptedException ex) {
				Thread.currentThread().interrupt();
				leftSome = true;
			}
			catch (JobPersistenceException | RuntimeException | Error ex) {
				// The first time, the cause may be a full heap and not this row.
				if (ex instanceof OutOfMemoryError error && oversized.add(row.trigger().key())) {
					throw error;
				}
				pass.markError(row, ex);
			}
		}
		write(session, now, pass);
		coexistence.afterClaim(session, refused,
				admitted.values().stream().filter(JobRow::exclusive).map(JobRow::key).toList(),
				pass.claimed.stream()
					.map(Claimed::run)
					.filter((run) -> run.traits().exclusive())
					.map(ClaimedRun::job)
					.toList());
		return new Result(pass.claimed, !pass.advances.isEmpty(), leftSome);
	}

	private void write(Session session, long now, TriggerFirer.Pass pass) throws SQLException, JobPersistenceException {
		if (pass.advances.isEmpty()) {
			return;
		}
		runs.advance(session, pass.advances);
		TriggerDetailRepository.store(session, pass.details);
		history.record(session, pass.entries);
		Map<Boolean, List<ClaimedRun>> reserved = pass.claimed.stream()
			.collect(Collectors.partitioningBy(Claimed::isReserved,
					Collectors.mapping(Claimed::run, Collectors.toList())));
		FiredTriggerRepository.insert(session, reserved.getOrDefault(false, List.of()), now, Constants.STATE_EXECUTING,
				coexistence::recoveryFlag);
		FiredTriggerRepository.insert(session, reserved.getOrDefault(true, List.of()), now,
				FiredTriggerRepository.RESERVED, (run) -> true);
		active.claiming(pass.claimed.stream().map((one) -> one.run().id()).collect(Collectors.toSet()));
	}

	/**
	 * What a claim has done.
	 *
	 * @param leftSome whether there were runs that the node had no room for
	 */
	record Result(List<Claimed> claimed, boolean changedAnything, boolean leftSome) {

	}

	/**
	 * A run that now belongs to this node.
	 *
	 * @param prefetched whether it has to wait for a thread
	 * @param result its result, if its time was skipped
	 */
	record Claimed(ClaimedRun run, TriggerFiredBundle bundle, boolean prefetched, @Nullable AttemptResult result) {

		boolean isReserved() {
			return prefetched && !run.traits().recoverable();
		}

	}

}
