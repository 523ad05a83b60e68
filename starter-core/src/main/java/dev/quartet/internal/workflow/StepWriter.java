package dev.quartet.internal.workflow;

import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;

import dev.quartet.internal.cluster.Lease;
import dev.quartet.internal.cluster.Membership;
import dev.quartet.internal.enqueue.GroupCommit;
import dev.quartet.internal.enqueue.JobQueue;
import dev.quartet.internal.execution.ActiveRun;
import dev.quartet.internal.jdbc.CallerTransactions;
import dev.quartet.internal.jdbc.Database;
import dev.quartet.internal.jdbc.Dialect;
import dev.quartet.internal.jdbc.SqlWork;
import dev.quartet.internal.jdbc.Timeouts;
import dev.quartet.internal.store.AttemptRepository;
import dev.quartet.internal.store.StepRepository;
import dev.quartet.internal.store.StepRepository.Kind;
import dev.quartet.internal.store.StepRepository.Step;
import dev.quartet.internal.support.Text;
import org.quartz.JobPersistenceException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Reads and writes a workflow's records for the attempt that owns its run, in the job's
 * transaction if it has one.
 */
public final class StepWriter {

	private static final Logger logger = LoggerFactory.getLogger(StepWriter.class);

	private final GroupCommit<Lease, StepRepository.Offer> groups;

	private final CallerTransactions transactions;

	public StepWriter(Database database, Membership membership, CallerTransactions transactions) {
		this.groups = new GroupCommit<>((lease, steps) -> database.transaction(Timeouts.LONG, SqlWork.of((session) -> {
			membership.fence(session, lease);
			StepRepository.insertIfOwned(session, steps.get());
		})));
		this.transactions = transactions;
	}

	List<Step> all(ActiveRun run) {
		return read((session) -> StepRepository.all(session, run.runId()));
	}

	/**
	 * Records a step with one commit, which it shares with other runs unless its job has
	 * a transaction.
	 * @param onRollback is told if the job's transaction takes the record back
	 */
	void insert(ActiveRun run, Step step, Runnable onRollback) {
		boolean mayHaveTransaction = TransactionSynchronizationManager.isSynchronizationActive()
				|| !TransactionSynchronizationManager.getResourceMap().isEmpty();
		if (mayHaveTransaction || !run.claim().traits().inRuns() || !insertWithOthers(run, step)) {
			write(run, SqlWork.of((session) -> {
				StepRepository.insert(session, step);
				if (session.belongsToCaller()) {
					session.unlessCommitted(onRollback);
				}
			}));
		}
	}

	/** Returns false if the step has to go alone. */
	private boolean insertWithOthers(ActiveRun run, Step step) {
		AtomicBoolean stored = new AtomicBoolean();
		return uninterrupted(() -> {
			try {
				groups.store(run.lease(), new StepRepository.Offer(step, run.claim().claimId(), () -> stored.set(true)),
						step.size());
			}
			catch (SQLException | JobPersistenceException ex) {
				// Another run's step or interrupt may be the cause.
				logger.debug("Steps could not be recorded together: {}", Text.oneLine(ex));
			}
			return stored.get();
		});
	}

	/**
	 * Returns a signal if it has come.
	 * @param last whether to store one without a value if not, so that a later one is
	 * refused
	 */
	Optional<Step> signal(ActiveRun run, String name, boolean last) {
		SqlWork<Optional<Step>> find = (session) -> StepRepository.find(session, run.runId(), name);
		return !last ? read(find) : write(run, (session) -> {
			StepRepository.insertNew(session, new Step(run.runId(), name, Kind.SIGNAL, 0, null));
			return find.apply(session);
		});
	}

	<T> T read(SqlWork<T> work) {
		return JobQueue.call(() -> transactions.read(work));
	}

	/** The attempt can't be recovered until the work has committed or rolled back. */
	<T> T write(ActiveRun run, SqlWork<T> work) {
		return uninterrupted(() -> transactions.writeOrUndo((session) -> {
			if (session.belongsToCaller() && session.dialect() == Dialect.POSTGRESQL) {
				// Before any lock, since peers that evict this node find it by this tag.
				session.sql("SELECT set_config('application_name', :tag, true)")
					.with("tag", Database.tagOf(run.lease().token()))
					.strings();
			}
			if (!AttemptRepository.keep(session, run.claim())) {
				throw new JobPersistenceException("Run " + run.runId() + " no longer belongs to this attempt");
			}
			return work.apply(session);
		}));
	}

	/** Work that is done is recorded even if its job has been interrupted meanwhile. */
	private static <T> T uninterrupted(JobQueue.StoreCall<T> call) {
		boolean interrupted = Thread.interrupted();
		try {
			return JobQueue.call(call);
		}
		finally {
			if (interrupted) {
				Thread.currentThread().interrupt();
			}
		}
	}

}
