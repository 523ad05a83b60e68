package dev.quartet.firing;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

import dev.quartet.cluster.News;
import dev.quartet.execution.MethodJob;
import dev.quartet.jdbc.Database;
import dev.quartet.jdbc.Keys;
import dev.quartet.jdbc.Patience;
import dev.quartet.jdbc.Session;
import dev.quartet.rows.RunRows;
import dev.quartet.rows.StockQuartz;
import dev.quartet.rows.StockQuartz.Presence;
import dev.quartet.rows.TriggerStates;
import dev.quartet.support.BackgroundLoop;
import dev.quartet.support.Text;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;
import org.quartz.TriggerKey;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the stored states right for nodes of stock Quartz, and takes back what they could
 * not run once the last of them has gone.
 */
public final class StockWatch implements BackgroundLoop.Duty {

	private static final Logger logger = LoggerFactory.getLogger(StockWatch.class);

	/** A row of {@code LOCKS} that stays from a stock node's sighting to the takeover. */
	private static final String TAKEOVER = "QUARTET_TAKEOVER";

	private static final int JOBS_PER_ROUND = 100;

	private static final int TRIGGERS_PER_ROUND = 10_000;

	private static final Duration LOCKED_WAIT = Duration.ofMillis(100);

	private final Node node;

	private final StockQuartz stock;

	private boolean takeoverPending;

	public StockWatch(Node node) {
		this.node = node;
		this.stock = node.tables().stock();
	}

	/** Looks for stock nodes. A node must have looked once before it claims or stores. */
	public StockQuartz.Traces look() throws SQLException, JobPersistenceException {
		StockQuartz.Traces traces = node.database().statement(Patience.BRIEF, stock::look);
		takeoverPending |= traces.presence() == Presence.PRESENT || traces.locks().contains(TAKEOVER);
		return traces;
	}

	@Override
	public Duration step() throws SQLException, JobPersistenceException {
		StockQuartz.Traces traces = look();
		if (traces.presence() == Presence.NEVER) {
			// A change of the roster wakes this duty.
			return Duration.ofHours(1);
		}
		if (!node.membership().lease().isValid()) {
			return interval();
		}
		// Stock makes the row when it first needs it, and a missing row can't be shared.
		addLock(traces, StockQuartz.TRIGGER_ACCESS);
		if (traces.presence() == Presence.PRESENT) {
			addLock(traces, TAKEOVER);
		}
		else if (takeoverPending) {
			takeoverPending = !node.database().transaction(Patience.PATIENT, this::takeBack);
		}
		return align();
	}

	/** Frees what the last calls have left blocked, which stock would never do. */
	public void finish() {
		try {
			Duration wait = Duration.ZERO;
			while (wait.isZero() && look().presence() != Presence.NEVER) {
				wait = align();
			}
		}
		catch (SQLException | JobPersistenceException ex) {
			logger.warn("This node could not look for triggers to free for stock Quartz: {}", Text.oneLine(ex));
		}
	}

	private void addLock(StockQuartz.Traces traces, String name) throws SQLException, JobPersistenceException {
		if (!traces.locks().contains(name)) {
			node.database()
				.transaction(Patience.BRIEF, (session) -> session.sql("insert-lock").with("name", name).update());
		}
	}

	/** Takes stock's lock only if there is work. Returns when to look again. */
	private Duration align() throws SQLException, JobPersistenceException {
		try {
			return node.database().transaction(Patience.BRIEF, (session) -> {
				boolean present = node.membership().fence(session, node.membership().lease()).hasStockNodes();
				if (blocked(session, present).isEmpty() && exposed(session, present).isEmpty()) {
					return interval();
				}
				stock.lock(session);
				int moved = move(session, exposed(session, present), TriggerStates.WAITING, TriggerStates.BLOCKED);
				int freed = move(session, idle(session, blocked(session, present)), TriggerStates.BLOCKED,
						TriggerStates.WAITING);
				node.broadcaster().announce(session, (freed > 0) ? News.DUE_NOW : News.NONE);
				return (moved + freed > 0) ? Duration.ZERO : LOCKED_WAIT;
			});
		}
		catch (SQLException ex) {
			if (Database.isLockTimeout(ex)) {
				return LOCKED_WAIT;
			}
			throw ex;
		}
	}

	/** Returns the jobs that have waiting triggers which stock must not take. */
	private List<JobKey> exposed(Session session, boolean present) throws SQLException {
		List<JobKey> jobs = new ArrayList<>(present ? stock.methods() : List.of());
		jobs.addAll(session.sql("running-exclusive-jobs").with("class", MethodJob.class.getName()).list(Keys::job));
		List<JobKey> exposed = new ArrayList<>(present ? session.sql("missing-jobs").list(Keys::job) : List.of());
		if (!jobs.isEmpty()) {
			exposed.addAll(session.sql("jobs-with-waiting-triggers").keys(jobs).list(Keys::job));
		}
		return exposed;
	}

	/** Returns jobs whose triggers are blocked for no present reason. */
	private static List<Blocked> blocked(Session session, boolean present) throws SQLException {
		return session.sql("jobs-to-free")
			.with("class", MethodJob.class.getName())
			.with("present", present)
			.with("limit", JOBS_PER_ROUND)
			.list(Blocked::read);
	}

	/** A no-overlap job's row is locked, as in a claim, so that it stays idle. */
	private static List<JobKey> idle(Session session, List<Blocked> blocked) throws SQLException {
		List<JobKey> idle = new ArrayList<>();
		List<JobKey> exclusive = new ArrayList<>();
		blocked.forEach((one) -> (one.exclusive() ? exclusive : idle).add(one.job()));
		if (!exclusive.isEmpty()) {
			List<JobKey> locked = session.sql("try-lock-jobs").keys(exclusive).list(Keys::job);
			idle.addAll(session.sql("idle-jobs").keys(locked).list(Keys::job));
		}
		return idle;
	}

	private int move(Session session, List<JobKey> jobs, String from, String to) throws SQLException {
		int moved = 0;
		for (int i = 0; i < jobs.size() && moved < TRIGGERS_PER_ROUND; i++) {
			moved += stock.move(session, jobs.get(i), from, to, TRIGGERS_PER_ROUND - moved);
		}
		return moved;
	}

	/**
	 * Stock sets a trigger to ERROR when it can't load the job's class, and deletes a
	 * run's trigger without a thought for its unique key. Returns whether it is done.
	 */
	private boolean takeBack(Session session) throws SQLException, JobPersistenceException {
		stock.lock(session);
		if (node.membership().fence(session, node.membership().lease()).hasStockNodes()) {
			return false;
		}
		session.sql("delete-lock").with("name", TAKEOVER).update();
		List<TriggerKey> keys = session.sql("own-triggers-in-error")
			.with("class", MethodJob.class.getName())
			.list(Keys::trigger);
		if (!keys.isEmpty()) {
			node.tables().pauses().resetErrors(session, keys);
			session.afterCommit(() -> logger.info("Reset {} triggers that stock Quartz could not run", keys.size()));
		}
		List<RunRows.UniqueKey> ownerless = session.sql("keys-without-runs")
			.list((row) -> new RunRows.UniqueKey(new JobKey(row.getString("job_name")), row.getString("unique_key"),
					row.getString("run_id")));
		node.tables().runs().releaseKeys(session, ownerless);
		return true;
	}

	private Duration interval() {
		return node.membership().node().checkInInterval();
	}

	private record Blocked(JobKey job, boolean exclusive) {

		static Blocked read(ResultSet row) throws SQLException {
			return new Blocked(Keys.job(row), row.getBoolean("is_nonconcurrent")
					&& !MethodJob.class.getName().equals(row.getString("job_class_name")));
		}

	}

}
