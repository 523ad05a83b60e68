package dev.quartet.internal.completion;

import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;

import dev.quartet.internal.cluster.Lease;
import dev.quartet.internal.cluster.LeaseLostException;
import dev.quartet.internal.cluster.Membership;
import dev.quartet.internal.completion.RetryQueue.Retry;
import dev.quartet.internal.execution.ActiveRun;
import dev.quartet.internal.execution.ActiveRuns;
import dev.quartet.internal.execution.Completions;
import dev.quartet.internal.jdbc.Database;
import dev.quartet.internal.jdbc.SqlErrors;
import dev.quartet.internal.jdbc.Timeouts;
import dev.quartet.internal.run.AttemptResult;
import dev.quartet.internal.store.Coexistence;
import dev.quartet.internal.support.BackgroundLoop;
import dev.quartet.internal.support.BackgroundLoops;
import dev.quartet.internal.support.FailureLog;
import org.jspecify.annotations.Nullable;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes the results of attempts in batches, and keeps each until it is written or its
 * membership is over.
 * <p>
 * A batch that fails is halved until the result at fault stands alone. That one is tried
 * again later, so a row that an application has locked holds up only its own run. If the
 * database keeps refusing it, it is stored without its texts or data.
 */
public final class BatchCompleter implements BackgroundLoop.Duty, Completions {

	private static final Logger logger = LoggerFactory.getLogger(BatchCompleter.class);

	private static final int MAX_BATCH = 2_000;

	private static final long MAX_BATCH_CHARACTERS = 2 * 1024 * 1024;

	/** The pause between batches under load. A batch costs as much as 20 results. */
	private static final long GATHER_MILLIS = 5;

	private static final int GATHER_WORTH = 20;

	/** With this many results, a pause gains nothing. */
	private static final int MAX_GATHERED = 250;

	private static final int MAX_REPORTED = 10;

	/**
	 * After this many failures that look like an outage, the batch itself is suspected. A
	 * packet that is too large looks like one.
	 */
	private static final int MAX_OUTAGES = 3;

	/** After this many refusals in a row, a result is stored in a reduced form. */
	private static final int MAX_REFUSALS = 3;

	private static final Duration IDLE = Duration.ofMinutes(1);

	private final Database database;

	private final Membership membership;

	private final CompletionWriter writer;

	private final Coexistence coexistence;

	private final ActiveRuns active;

	private final ToIntFunction<JobKey> maxRecoveries;

	private final FailureLog log;

	private final BackgroundLoop loop;

	private final CompletionBacklog backlog = new CompletionBacklog();

	private final Queue<PendingResult> queued = new ConcurrentLinkedQueue<>();

	private final RetryQueue retries = new RetryQueue();

	/** Since when all writes have failed, for another reason than a lock. */
	private volatile @Nullable Long failingSinceNanos;

	private volatile Runnable onUnattended = () -> {
	};

	public BatchCompleter(Database database, Membership membership, CompletionWriter writer, Coexistence coexistence,
			ActiveRuns active, ToIntFunction<JobKey> maxRecoveries, BackgroundLoops loops) {
		this.database = database;
		this.membership = membership;
		this.writer = writer;
		this.coexistence = coexistence;
		this.active = active;
		this.maxRecoveries = maxRecoveries;
		this.log = loops.failures();
		this.loop = loops.add("completions", this);
	}

	/** Sets the listener for rows of this node that only recovery can end. */
	public void onUnattended(Runnable listener) {
		onUnattended = listener;
	}

	public void reportUnattended() {
		onUnattended.run();
	}

	@Override
	public long now() {
		return membership.clock().now();
	}

	@Override
	public void complete(ActiveRun run, AttemptResult result) {
		// A quartet.run process would wait for ever for an attempt that it requeued.
		AttemptResult last = membership.node().oneShot() ? result.cancelled(now()) : result;
		submit(run.lease(), last, run.mayHaveCommitted() ? Completion.Source.RECORDING : Completion.Source.PLAIN,
				(written) -> {
					active.remove(run);
					if (written.isEmpty()) {
						// Recovery must end it, unless the commit went through
						// unacknowledged.
						reportUnattended();
					}
				});
	}

	/**
	 * Queues the result of an attempt that nobody is working on.
	 * @param done is given what was stored, if anything
	 */
	public void rescue(Lease lease, AttemptResult result, Consumer<Optional<AttemptResult>> done) {
		submit(lease, result, Completion.Source.UNATTENDED, done);
	}

	private void submit(Lease lease, AttemptResult offered, Completion.Source source,
			Consumer<Optional<AttemptResult>> done) {
		AttemptResult result = offered.limitedTo(maxRecoveries.applyAsInt(offered.claim().job()));
		long size = result.size();
		backlog.add(result, lease);
		queued.add(new PendingResult(lease, new Completion(result, source), (written) -> {
			backlog.remove(size);
			done.accept(written);
		}));
		loop.wake();
	}

	/** Returns whether so much is unwritten that the node must claim nothing more. */
	public boolean isBehind() {
		return backlog.isFull();
	}

	@Override
	public boolean isStalled() {
		Long since = failingSinceNanos;
		return since != null && System.nanoTime() - since > membership.node().timeout().toNanos();
	}

	@Override
	public Duration step() throws SQLException, JobPersistenceException, InterruptedException {
		List<PendingResult> batch = new ArrayList<>();
		long characters = 0;
		while (batch.size() < MAX_BATCH && characters < MAX_BATCH_CHARACTERS && !queued.isEmpty()) {
			PendingResult pending = queued.remove();
			batch.add(pending);
			characters += pending.result().size();
		}
		long began = System.nanoTime();
		write(new Retry(batch, 0, 0, false, 0));
		retry(System.nanoTime() - began);
		if (batch.size() > 1 && !holdsUpOthers(batch) && backlog.size() < MAX_GATHERED
				&& characters < MAX_BATCH_CHARACTERS) {
			Thread.sleep(GATHER_MILLIS);
		}
		Duration next = retries.timeLeft();
		if (next == null) {
			backlog.setWaitsForLocks(false);
			failingSinceNanos = null;
		}
		return !queued.isEmpty() ? Duration.ZERO : Objects.requireNonNullElse(next, IDLE);
	}

	/**
	 * Tries the batches that are due for as long as the new batch took, because each new
	 * batch may add two halves. After a success, twice as many of the results that have
	 * met a lock follow, because one transaction may have held up thousands.
	 */
	private void retry(long nanos) throws SQLException, JobPersistenceException {
		long began = System.nanoTime();
		Retry retry = retries.takeDue();
		while (retry != null) {
			if (write(retry)) {
				retry = retries.takeLocked(Math.min(2 * retry.batch().size(), MAX_BATCH), MAX_BATCH_CHARACTERS);
			}
			else {
				retry = (System.nanoTime() - began < nanos) ? retries.takeDue() : null;
			}
		}
	}

	/** Behind a small limit, a pause would leave the next permits unused. */
	private static boolean holdsUpOthers(List<PendingResult> batch) {
		return batch.size() < GATHER_WORTH && batch.stream().anyMatch((one) -> one.result().claim().excludesOthers());
	}

	/** Returns false if it has to be tried again. */
	private boolean write(Retry offered) throws SQLException, JobPersistenceException {
		Lease lease = membership.lease();
		List<PendingResult> batch = new ArrayList<>();
		List<PendingResult> stale = new ArrayList<>();
		for (PendingResult pending : offered.batch()) {
			((pending.lease() == lease && !lease.isLost()) ? batch : stale).add(pending);
		}
		discard(stale);
		if (batch.isEmpty()) {
			return true;
		}
		Map<String, AttemptResult> written = new HashMap<>();
		try {
			List<Completion> completions = batch.stream().map(PendingResult::completion).toList();
			database.transaction(timeouts(offered.failures()), (session) -> writer.write(session, lease, completions))
				.forEach((result) -> written.put(result.claim().id(), result));
		}
		catch (LeaseLostException ex) {
			discard(batch);
			return true;
		}
		catch (SQLException | JobPersistenceException | RuntimeException | Error ex) {
			postpone(batch, offered, ex);
			if (FailureLog.isOutage(ex)) {
				throw ex;
			}
			return false;
		}
		failingSinceNanos = null;
		batch.forEach((pending) -> pending.done().accept(Optional.ofNullable(written.get(pending.completion().id()))));
		return true;
	}

	/** Busy Quartz nodes queue for their lock, and a short wait would never get it. */
	private Timeouts timeouts(int failures) {
		return coexistence.othersAreAlive() ? Timeouts.MEDIUM : (failures == 0) ? Timeouts.SHORT : Timeouts.MINIMAL;
	}

	private void postpone(List<PendingResult> batch, Retry last, Throwable cause) {
		long now = System.nanoTime();
		boolean locked = SqlErrors.isLockTimeout(cause);
		backlog.setWaitsForLocks(locked);
		if (!locked && failingSinceNanos == null) {
			failingSinceNanos = now;
		}
		boolean outage = FailureLog.isOutage(cause) && !SqlErrors.isStatementTimeout(cause);
		if (outage && (last.failures() < MAX_OUTAGES || !membership.lease().isValid())) {
			retries.add(new Retry(batch, last.failures() + 1, 0, false, now));
		}
		else if (batch.size() > 1) {
			int half = batch.size() / 2;
			retries.add(new Retry(batch.subList(0, half), 1, 0, locked, now));
			retries.add(new Retry(batch.subList(half, batch.size()), 1, 0, locked, now));
		}
		else {
			retries.add(retryAlone(batch.get(0), last, locked, (locked || last.failures() == 0) ? null : cause));
		}
	}

	/** Returns the next try of a single result, which the database may have refused. */
	private Retry retryAlone(PendingResult pending, Retry last, boolean locked, @Nullable Throwable refusal) {
		AttemptResult reduced = null;
		if (refusal != null) {
			log.failed(loop.name(), refusal);
			AttemptResult withoutData = pending.result().withoutData(now(), refusal);
			reduced = Stream.of(pending.result().withoutTexts(), withoutData, withoutData.withoutTexts())
				.filter((form) -> wouldBeStored(pending.lease(), pending.completion().with(form)))
				.findFirst()
				.orElse(null);
		}
		if (reduced != null && last.refusals() + 1 >= MAX_REFUSALS) {
			logger.error("The database refuses the end of run {}, which is stored in a reduced form",
					reduced.claim().runId(), refusal);
			return new Retry(
					List.of(new PendingResult(pending.lease(), pending.completion().with(reduced), pending.done())), 1,
					0, false, System.nanoTime());
		}
		int failures = last.failures() + 1;
		return new Retry(List.of(pending), failures, (reduced != null) ? last.refusals() + 1 : 0, locked,
				System.nanoTime() + BackgroundLoop.backoff(failures).toNanos());
	}

	/** Writes it and rolls back, since the refusal may have been temporary. */
	private boolean wouldBeStored(Lease lease, Completion completion) {
		try {
			database.transaction(timeouts(1), (session) -> {
				writer.write(session, lease, List.of(completion));
				throw new TrialRollback();
			});
		}
		catch (TrialRollback ex) {
			return true;
		}
		catch (SQLException | JobPersistenceException | RuntimeException | Error ex) {
			logger.debug("The reduced form is refused too", ex);
		}
		return false;
	}

	private static void discard(List<PendingResult> batch) {
		List<String> runs = batch.stream()
			.map(PendingResult::result)
			.filter((result) -> result.attempt() != null)
			.map((result) -> result.claim().runId())
			.toList();
		if (!runs.isEmpty()) {
			logger.warn("The ends of {} runs are not stored, because this node was declared dead meanwhile: {}",
					runs.size(), runs.subList(0, Math.min(runs.size(), MAX_REPORTED)));
		}
		batch.forEach((pending) -> pending.done().accept(Optional.empty()));
	}

	@SuppressWarnings("serial")
	private static final class TrialRollback extends RuntimeException {

	}

}
