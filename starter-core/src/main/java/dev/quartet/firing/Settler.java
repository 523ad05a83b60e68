package dev.quartet.firing;

import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;
import java.util.stream.Collectors;

import dev.quartet.cluster.Lease;
import dev.quartet.cluster.LeaseLostException;
import dev.quartet.execution.Ending;
import dev.quartet.jdbc.Database;
import dev.quartet.jdbc.Patience;
import dev.quartet.support.BackgroundLoop;
import dev.quartet.support.BackgroundLoops;
import dev.quartet.support.FailureLog;
import org.quartz.JobPersistenceException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes endings in batches, and keeps each until it is written or its membership is
 * over.
 * <p>
 * A batch that fails is halved until the ending at fault stands alone. That one is tried
 * again later, so a row that an application has locked holds up only its own run.
 */
final class Settler implements BackgroundLoop.Duty {

	private static final Logger logger = LoggerFactory.getLogger(Settler.class);

	private static final int MAX_BATCH = 500;

	/** With this many unwritten endings, the node claims nothing more. */
	private static final int MAX_BACKLOG = 2 * MAX_BATCH;

	/** Under load, the pause between batches. Each costs as much as twenty endings. */
	private static final long GATHER_MILLIS = 5;

	private static final int MAX_REPORTED = 10;

	private static final String STATEMENT_TIMEOUT = "57014";

	private static final Duration IDLE = Duration.ofMinutes(1);

	private final Node node;

	private final FailureLog log;

	private final BackgroundLoop loop;

	private final BlockingQueue<Pending> fresh = new LinkedBlockingQueue<>();

	private final Queue<Retry> retries = new PriorityQueue<>(Comparator.comparingLong(Retry::dueNanos));

	Settler(Node node, BackgroundLoops loops) {
		this.node = node;
		this.log = loops.failures();
		this.loop = loops.add("completions", this);
	}

	/**
	 * Queues an ending.
	 * @param done is told whether it took effect
	 */
	void submit(Lease lease, Ending ending, Consumer<Boolean> done) {
		fresh.add(new Pending(lease, ending, done));
		loop.wake();
	}

	boolean isBehind() {
		return fresh.size() >= MAX_BACKLOG;
	}

	@Override
	public Duration step() throws SQLException, JobPersistenceException, InterruptedException {
		List<Pending> batch = new ArrayList<>();
		fresh.drainTo(batch, MAX_BATCH);
		write(batch, 0);
		Retry retry = retries.peek();
		if (retry != null && retry.dueNanos() <= System.nanoTime()) {
			retries.remove();
			write(retry.batch(), retry.failures());
		}
		if (batch.size() > 1 && fresh.size() < MAX_BATCH / 2) {
			Thread.sleep(GATHER_MILLIS);
		}
		Retry next = retries.peek();
		return !fresh.isEmpty() ? Duration.ZERO
				: (next != null) ? Duration.ofNanos(Math.max(next.dueNanos() - System.nanoTime(), 0)) : IDLE;
	}

	private void write(List<Pending> offered, int failures) throws SQLException, JobPersistenceException {
		Lease lease = node.membership().lease();
		List<Pending> batch = new ArrayList<>();
		List<Pending> stale = new ArrayList<>();
		for (Pending pending : offered) {
			((pending.lease() == lease && !lease.isLost()) ? batch : stale).add(pending);
		}
		refuse(stale);
		if (batch.isEmpty()) {
			return;
		}
		Set<String> written;
		try {
			List<Ending> endings = batch.stream().map(Pending::ending).toList();
			// Busy stock nodes queue for their lock, and a hasty wait would never get it.
			Patience patience = node.tables().stock().isPresent() ? Patience.BRIEF
					: (failures == 0) ? Patience.HASTY : Patience.PROBING;
			written = node.database()
				.transaction(patience, (session) -> new Settlement(node, session).settle(lease, endings))
				.stream()
				.map((ending) -> ending.firing().id())
				.collect(Collectors.toSet());
		}
		catch (LeaseLostException ex) {
			refuse(batch);
			return;
		}
		catch (SQLException | JobPersistenceException | RuntimeException | Error ex) {
			postpone(batch, failures, ex);
			if (FailureLog.isOutage(ex)) {
				throw ex;
			}
			return;
		}
		batch.forEach((pending) -> pending.done().accept(written.contains(pending.ending().firing().id())));
	}

	private void postpone(List<Pending> batch, int failures, Throwable cause) {
		long now = System.nanoTime();
		boolean outage = FailureLog.isOutage(cause);
		if (outage && !(cause instanceof SQLException sql && STATEMENT_TIMEOUT.equals(sql.getSQLState()))) {
			retries.add(new Retry(batch, failures, now));
		}
		else if (batch.size() > 1) {
			int half = batch.size() / 2;
			retries.add(new Retry(batch.subList(0, half), 1, now));
			retries.add(new Retry(batch.subList(half, batch.size()), 1, now));
		}
		else {
			Pending pending = batch.get(0);
			if (failures > 0 && !outage && !Database.isLockTimeout(cause)) {
				log.failed(loop.name(), cause);
				if (cause instanceof JobPersistenceException) {
					// Its data can't be encoded, and waiting would block its job for
					// good.
					pending = new Pending(pending.lease(), pending.ending().withoutData(node.now(), cause),
							pending.done());
				}
			}
			retries
				.add(new Retry(List.of(pending), failures + 1, now + BackgroundLoop.backoff(failures + 1).toNanos()));
		}
	}

	private static void refuse(List<Pending> batch) {
		if (batch.isEmpty()) {
			return;
		}
		List<String> runs = batch.stream()
			.map(Pending::ending)
			.filter((ending) -> ending.attempt() != null)
			.map((ending) -> ending.firing().runId())
			.toList();
		if (!runs.isEmpty()) {
			logger.warn("The ends of {} runs are not stored, because this node was declared dead meanwhile: {}",
					runs.size(), runs.subList(0, Math.min(runs.size(), MAX_REPORTED)));
		}
		batch.forEach((pending) -> pending.done().accept(false));
	}

	private record Pending(Lease lease, Ending ending, Consumer<Boolean> done) {

	}

	private record Retry(List<Pending> batch, int failures, long dueNanos) {

	}

}
