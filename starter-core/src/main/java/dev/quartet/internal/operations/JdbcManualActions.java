package dev.quartet.internal.operations;

import java.time.Instant;
import java.util.List;
import java.util.Objects;

import dev.quartet.internal.cluster.DatabaseClock;
import dev.quartet.internal.enqueue.JobQueue;
import dev.quartet.internal.enqueue.RunFactory;
import dev.quartet.internal.jdbc.CallerTransactions;
import dev.quartet.internal.run.QueuedRun;
import dev.quartet.internal.run.RunIds;
import dev.quartet.internal.store.RunWriter;
import dev.quartet.internal.support.Text;
import dev.quartet.spi.Action;
import dev.quartet.spi.ManualActions;
import org.jspecify.annotations.Nullable;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;
import org.quartz.spi.JobStore;
import org.quartz.spi.OperableTrigger;

/**
 * Starts runs and restarts triggers for an operator, and keeps the audit log.
 */
public final class JdbcManualActions implements ManualActions {

	private static final int MAX_ACTOR = 200;

	private final ActionRepository actions = new ActionRepository();

	private final CallerTransactions transactions;

	private final JobStore store;

	private final JobQueue queue;

	private final RunFactory factory;

	private final RunWriter runs;

	private final DatabaseClock clock;

	public JdbcManualActions(CallerTransactions transactions, JobStore store, JobQueue queue, RunFactory factory,
			RunWriter runs, DatabaseClock clock) {
		this.transactions = transactions;
		this.store = store;
		this.queue = queue;
		this.factory = factory;
		this.runs = runs;
		this.clock = clock;
	}

	@Override
	public Started start(String actor, JobKey job, @Nullable String payload, @Nullable String requestId,
			@Nullable String fingerprint) throws JobPersistenceException {
		QueuedRun run = factory.manualRun(job, payload);
		Action action = actionOf(run.dueAt(), actor, Action.Kind.START, run.id());
		ActionRepository.Row asked = new ActionRepository.Row(Objects.requireNonNullElse(requestId, run.id()), job,
				action, fingerprint);
		ActionRepository.Row stored = transactions.writeOrUndo((session) -> {
			if (!actions.insert(session, asked)) {
				return actions.get(session, asked.id());
			}
			if (!runs.insert(session, List.of(run)).isEmpty()) {
				throw new NoSuchJobException(job);
			}
			return asked;
		});
		String runId = Objects.requireNonNull(stored.action().target());
		return new Started(queue.handle(runId), runId.equals(run.id()), stored.fingerprint());
	}

	@Override
	public boolean restart(OperableTrigger trigger) throws JobPersistenceException {
		return store.replaceTrigger(trigger.getKey(), trigger);
	}

	@Override
	public void record(String actor, Action.Kind kind, JobKey job, @Nullable String target)
			throws JobPersistenceException {
		ActionRepository.Row row = new ActionRepository.Row(RunIds.next(), job,
				actionOf(clock.now(), actor, kind, target), null);
		transactions.write((session) -> actions.insert(session, row));
	}

	@Override
	public List<Action> ofJob(JobKey job, int limit) throws JobPersistenceException {
		return transactions.read((session) -> actions.ofJob(session, job, limit));
	}

	@Override
	public List<Action> ofRun(String runId, int limit) throws JobPersistenceException {
		return transactions.read((session) -> actions.ofRun(session, runId, limit));
	}

	private static Action actionOf(long time, String actor, Action.Kind kind, @Nullable String target) {
		return new Action(Instant.ofEpochMilli(time), Text.storable(actor, MAX_ACTOR), kind, target);
	}

}
