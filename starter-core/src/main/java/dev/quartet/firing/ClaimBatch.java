package dev.quartet.firing;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Date;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

import dev.quartet.Attempt;
import dev.quartet.Outcome;
import dev.quartet.cluster.News;
import dev.quartet.execution.Ending;
import dev.quartet.execution.Firing;
import dev.quartet.execution.HistoryEntry;
import dev.quartet.execution.QueuedRun;
import dev.quartet.execution.RunIds;
import dev.quartet.jdbc.Session;
import dev.quartet.rows.JobRow;
import dev.quartet.rows.TriggerDetails;
import dev.quartet.rows.TriggerRow;
import dev.quartet.rows.TriggerStates;
import dev.quartet.support.Text;
import org.jspecify.annotations.Nullable;
import org.quartz.Calendar;
import org.quartz.JobDetail;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;
import org.quartz.Trigger;
import org.quartz.TriggerKey;
import org.quartz.spi.OperableTrigger;
import org.quartz.spi.TriggerFiredBundle;

/**
 * Fires the triggers that one claim has locked, and writes the outcome for all at once.
 */
final class ClaimBatch {

	/** After this long, a claim leaves its other rows to the next one. */
	private static final long MAX_NANOS = Duration.ofMillis(500).toNanos();

	private static final Duration PATIENCE = Duration.ofSeconds(30);

	private static final Duration PATIENCE_AHEAD = Duration.ofMillis(500);

	private final Node node;

	private final Session session;

	private final long now;

	private final TriggerAdvancer advancer;

	private final Suspects suspects;

	private final Set<TriggerKey> oversized;

	private final Map<String, Calendar> calendars = new HashMap<>();

	private final List<Advance> advances = new ArrayList<>();

	private final Map<TriggerKey, TriggerDetails> details = new LinkedHashMap<>();

	private final List<HistoryEntry> history = new ArrayList<>();

	private final List<Claimed> claimed = new ArrayList<>();

	private boolean leftSome;

	/**
	 * Creates the batch.
	 * @param oversized the triggers on which earlier claims ran out of memory
	 */
	ClaimBatch(Node node, Session session, long now, TriggerAdvancer advancer, Set<TriggerKey> oversized) {
		this.advancer = advancer;
		this.suspects = new Suspects(node);
		this.oversized = oversized;
		this.node = node;
		this.session = session;
		this.now = now;
	}

	List<Claimed> claimed() {
		return claimed;
	}

	boolean changedAnything() {
		return !advances.isEmpty();
	}

	/** Returns whether there were runs that the node had no room for. */
	boolean leftSome() {
		return leftSome;
	}

	void fire(List<Row> rows, Map<JobKey, JobRow> admitted, Appetite appetite) throws SQLException {
		node.tables()
			.blocking()
			.setAside(session,
					rows.stream()
						.filter((row) -> row.job().exclusive() && !admitted.containsKey(row.job().key()))
						.map(Row::trigger)
						.toList());
		long deadline = System.nanoTime() + MAX_NANOS;
		for (Row row : rows) {
			JobRow jobRow = admitted.get(row.trigger().job());
			if (jobRow == null) {
				continue;
			}
			try {
				JobDetail job = node.tables().jobs().decode(jobRow);
				if (!appetite.wants(job) || (changedAnything() && System.nanoTime() - deadline > 0)) {
					leftSome = true;
					break;
				}
				if (fire(row, job, appetite) && job.isConcurrentExecutionDisallowed()) {
					admitted.remove(job.getKey());
				}
			}
			catch (InterruptedException ex) {
				// Quartz interrupts its loop to halt it.
				leftSome = true;
				break;
			}
			catch (OutOfMemoryError ex) {
				// The first time, the heap may be at fault and not the row.
				if (oversized.add(row.trigger().key())) {
					throw ex;
				}
				isolate(row, ex);
			}
			catch (JobPersistenceException | RuntimeException | Error ex) {
				isolate(row, ex);
			}
		}
		node.tables()
			.blocking()
			.passOver(session, admitted.values().stream().filter(JobRow::exclusive).map(JobRow::key).toList());
	}

	void write() throws SQLException, JobPersistenceException {
		if (advances.isEmpty()) {
			return;
		}
		session.sql("advance-triggers")
			.texts("tid", advances, Advance::tid)
			.texts("state", advances, Advance::state)
			.numbers("next", advances, Advance::next)
			.numbers("previous", advances, Advance::previous)
			.numbers("start", advances, Advance::start)
			.update();
		TriggerDetails.store(session, details);
		node.tables().history().record(session, history);
		insert("insert-firings", claimed.stream().filter((one) -> !one.isReserved()).map(Claimed::firing).toList());
		insert("reserve-firings", claimed.stream().filter(Claimed::isReserved).map(Claimed::firing).toList());
	}

	private void insert(String statement, List<Firing> firings) throws SQLException {
		if (!firings.isEmpty()) {
			session.sql(statement)
				.with("node", node.id())
				.with("now", now)
				.texts("id", firings, Firing::id)
				.keys(firings.stream().map(Firing::trigger).toList())
				.texts("jobGroup", firings, (firing) -> firing.job().getGroup())
				.texts("jobName", firings, (firing) -> firing.job().getName())
				.numbers("scheduled", firings, Firing::scheduledAt)
				.numbers("priority", firings, Firing::priority)
				.flags("exclusive", firings, (firing) -> firing.traits().exclusive())
				.with("recoverable",
						firings.stream().map(node.tables().stock()::requestsRecovery).toArray(Boolean[]::new))
				.update();
			node.tables()
				.blocking()
				.block(session,
						firings.stream().filter((firing) -> firing.traits().exclusive()).map(Firing::job).toList());
		}
	}

	/**
	 * Returns whether a run came of it. Nothing is noted until all that can throw has
	 * run.
	 */
	private boolean fire(Row row, JobDetail job, Appetite appetite)
			throws SQLException, JobPersistenceException, InterruptedException {
		OperableTrigger trigger = row.trigger().decode(node.tables().blobs());
		if (row.trigger().next() == TriggerRow.NEVER) {
			// Stock Quartz leaves a trigger waiting when a new calendar excludes all its
			// times.
			advance(row, trigger);
			return false;
		}
		Calendar calendar = calendar(trigger.getCalendarName());
		long dueAt = Math.max(row.trigger().next(), 1);
		trigger.setNextFireTime(new Date(dueAt));
		if (suspects.mustWait(trigger)) {
			trigger.setNextFireTime(new Date(now + Suspects.WAIT_MILLIS));
			advance(row, trigger);
			return false;
		}
		TriggerAdvancer.Verdict verdict = advancer.advance(trigger, calendar,
				row.trigger().details() instanceof TriggerDetails.Custom, now);
		Trigger missed = verdict.missed();
		if (missed != null) {
			session.afterCommit(() -> node.signals().misfired(missed));
		}
		if (!verdict.fires()) {
			skip(row, job, trigger, dueAt, missed != null);
			return false;
		}
		Firing firing = Firing.of(trigger, dueAt, node.id(), node.execution().traitsOf(job, trigger));
		advance(row, trigger);
		claimed.add(new Claimed(firing, firing.bundle(job, trigger, calendar, now, verdict.previous()),
				!appetite.take(job), null));
		return true;
	}

	private void skip(Row row, JobDetail job, OperableTrigger trigger, long dueAt, boolean misfired)
			throws JobPersistenceException {
		boolean spent = trigger.getNextFireTime() == null;
		Firing missed = Firing.of(trigger, dueAt, node.id(), new Firing.Traits(false, false, job.isDurable(), spent));
		advance(row, trigger);
		Ending skipped = Ending.of(missed, Outcome.SKIPPED, null, now,
				misfired ? "The scheduled time was missed, with any others up to now"
						: "The trigger's calendar excludes the time",
				null);
		if (spent) {
			// Deleting the trigger may have to wait for its job's row, which a claim
			// never does.
			claimed.add(new Claimed(missed, missed.bundle(job, trigger, null, now, null), false, skipped));
			session.afterCommit(() -> node.signals().finalized(trigger));
		}
		else if (misfired) {
			skipped.entry().ifPresent(history::add);
		}
	}

	private void advance(Row row, OperableTrigger trigger) throws JobPersistenceException {
		if (!(row.trigger().details() instanceof TriggerDetails.CronExpression)
				&& !TriggerRow.isFiredOneShot(trigger)) {
			details.put(trigger.getKey(), TriggerDetails.of(trigger, node.tables().blobs()));
		}
		Long next = TriggerRow.nextOf(trigger);
		String state = (next != null) ? TriggerStates.WAITING
				: node.tables().stock().stateOfSpent(trigger.getKey(), trigger.getJobKey());
		advances
			.add(new Advance(row.tid(), state, next, TriggerRow.previousOf(trigger), trigger.getStartTime().getTime()));
	}

	/** Sets a trigger that can't fire to ERROR, with the cause in the history. */
	private void isolate(Row row, Throwable cause) throws SQLException {
		TriggerRow trigger = row.trigger();
		advances.add(new Advance(row.tid(), TriggerStates.ERROR, trigger.next(), trigger.previous(), trigger.start()));
		boolean run = QueuedRun.isRun(trigger.key());
		String runId = run ? trigger.key().getName() : RunIds.next();
		int earlier = run ? node.tables().history().attempts(session, runId).size() : 0;
		Attempt attempt = new Attempt(earlier + 1, node.id(), Instant.ofEpochMilli(trigger.next()), null,
				Instant.ofEpochMilli(now), Outcome.FAILED, Text.stackTrace(cause));
		history.add(new HistoryEntry(runId, trigger.job(), trigger.key(), attempt, true, null, null));
		if (run) {
			node.tables().runs().releaseUnknownKey(session, trigger.job(), runId);
			node.broadcaster().announce(session, News.FINISHES);
		}
		session.afterCommit(() -> node.signals()
			.error("Trigger " + trigger.key() + " can't fire and is now in the state ERROR", cause));
	}

	private @Nullable Calendar calendar(@Nullable String name) throws SQLException, JobPersistenceException {
		if (name == null) {
			return null;
		}
		Calendar calendar = calendars.containsKey(name) ? calendars.get(name)
				: node.tables().calendars().find(session, name);
		if (calendar == null) {
			throw new JobPersistenceException("The calendar '" + name + "' does not exist");
		}
		calendars.put(name, calendar);
		return (Calendar) calendar.clone();
	}

	/** A locked trigger with its job, and the address of its row. */
	record Row(String tid, TriggerRow trigger, JobRow job) {

		static Row read(ResultSet row) throws SQLException {
			return new Row(row.getString("tid"), TriggerRow.read(row), JobRow.read(row));
		}

	}

	/**
	 * A firing that now belongs to this node.
	 *
	 * @param ahead whether it has to wait for a thread
	 * @param ending its ending, if it is over without having to run
	 */
	record Claimed(Firing firing, TriggerFiredBundle bundle, boolean ahead, @Nullable Ending ending) {

		/** Returns how long it may wait for a thread before it goes back to the queue. */
		Duration patience() {
			return ahead ? PATIENCE_AHEAD : PATIENCE;
		}

		boolean isReserved() {
			return ahead && !firing.traits().recoverable();
		}

	}

	private record Advance(String tid, String state, @Nullable Long next, long previous, long start) {

	}

}
