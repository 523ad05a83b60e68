package dev.quartet.firing;

import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

import dev.quartet.execution.MethodJob;
import dev.quartet.jdbc.Keys;
import dev.quartet.jdbc.Patience;
import dev.quartet.jdbc.Session;
import dev.quartet.rows.StockQuartz;
import dev.quartet.rows.StockQuartz.Presence;
import dev.quartet.support.BackgroundLoop;
import dev.quartet.support.BackgroundLoops;
import dev.quartet.support.Text;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Watches nodes of stock Quartz come and go, and looks for jobs whose stored states
 * nobody is about to put right.
 */
public final class StockWatch implements BackgroundLoop.Duty {

	private static final Logger logger = LoggerFactory.getLogger(StockWatch.class);

	/** A survey reads all that is blocked, so the pause after it grows with its time. */
	private static final int PAUSE_PER_SURVEY = 20;

	private final Node node;

	private final StockQuartz stock;

	private final BlockReview review;

	private boolean sighted;

	/** Stock may have come and gone while no node of Quartet was there to see it. */
	private boolean starting;

	public StockWatch(Node node, BackgroundLoops loops) {
		this.node = node;
		this.stock = node.tables().stock();
		this.review = new BlockReview(node, loops);
		this.starting = !node.execution().single();
	}

	/** Looks for stock nodes. A node must have looked once before it claims or stores. */
	public StockQuartz.Traces look() throws SQLException, JobPersistenceException {
		StockQuartz.Traces traces = node.database().statement(Patience.BRIEF, stock::look);
		sighted |= traces.presence() == Presence.PRESENT || traces.locks().contains(Takeover.MARK);
		return traces;
	}

	@Override
	public Duration step() throws SQLException, JobPersistenceException {
		StockQuartz.Traces traces = look();
		if (traces.presence() == Presence.NEVER) {
			// A change of the roster wakes this duty.
			return Duration.ofHours(1);
		}
		Duration interval = node.membership().node().checkInInterval();
		if (!node.membership().lease().isValid()) {
			return interval;
		}
		// Stock makes the row when it first needs it, and a missing row can't be shared.
		addLock(traces, StockQuartz.TRIGGER_ACCESS);
		if (traces.presence() == Presence.PRESENT) {
			addLock(traces, Takeover.MARK);
		}
		else if ((sighted || starting) && node.database()
			.transaction(Patience.PATIENT, (session) -> new Takeover(node, session).takeBack(sighted))) {
			sighted = false;
			starting = false;
		}
		long start = System.nanoTime();
		survey();
		Duration pause = Duration.ofNanos(System.nanoTime() - start).multipliedBy(PAUSE_PER_SURVEY);
		return (pause.compareTo(interval) > 0) ? pause : interval;
	}

	/** Frees what the last calls have left blocked, which stock would never do. */
	public void finish() {
		try {
			if (look().presence() != Presence.NEVER) {
				survey();
				Duration wait = Duration.ZERO;
				while (wait.isZero()) {
					wait = review.step(true);
				}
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

	private void survey() throws SQLException, JobPersistenceException {
		boolean present = stock.isPresent();
		review.add(node.database().transaction(Patience.BRIEF, (session) -> {
			List<JobKey> jobs = exposed(session, present);
			jobs.addAll(session.sql("jobs-to-free")
				.with("class", MethodJob.class.getName())
				.with("present", present)
				.list(Keys::job));
			return jobs;
		}));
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

}
