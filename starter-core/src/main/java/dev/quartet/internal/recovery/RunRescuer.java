package dev.quartet.internal.recovery;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

import dev.quartet.Outcome;
import dev.quartet.internal.cluster.Lease;
import dev.quartet.internal.cluster.Member;
import dev.quartet.internal.cluster.Membership;
import dev.quartet.internal.completion.BatchCompleter;
import dev.quartet.internal.execution.ActiveRuns;
import dev.quartet.internal.jdbc.Blobs;
import dev.quartet.internal.jdbc.Keys;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.run.AttemptResult;
import dev.quartet.internal.run.ClaimedRun;
import dev.quartet.internal.run.QueuedRun;
import dev.quartet.internal.run.RunData;
import dev.quartet.internal.store.Coexistence;
import dev.quartet.internal.store.FiredTriggerRepository;
import dev.quartet.internal.support.SchedulerEvents;
import dev.quartet.internal.support.Text;
import org.quartz.JobDataMap;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;
import org.quartz.TriggerKey;
import org.quartz.impl.jdbcjobstore.Constants;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Ends the attempts that nobody is working on: those of nodes that are gone, and those of
 * a claim whose acknowledgement never reached this node.
 */
public final class RunRescuer {

	private static final Logger logger = LoggerFactory.getLogger(RunRescuer.class);

	private static final int BATCH = 100;

	private final Membership membership;

	private final ActiveRuns active;

	private final BatchCompleter completer;

	private final CrashSuspects suspects;

	private final Coexistence coexistence;

	private final Blobs blobs;

	private final SchedulerEvents events;

	private final Set<String> submitted = ConcurrentHashMap.newKeySet();

	public RunRescuer(Membership membership, ActiveRuns active, BatchCompleter completer, CrashSuspects suspects,
			Coexistence coexistence, Blobs blobs, SchedulerEvents events) {
		this.membership = membership;
		this.active = active;
		this.completer = completer;
		this.suspects = suspects;
		this.coexistence = coexistence;
		this.blobs = blobs;
		this.events = events;
	}

	/** Returns whether all that it has rescued is written. */
	public boolean isIdle() {
		return submitted.isEmpty();
	}

	/**
	 * Reads unattended rows and hands their results to the completer. Returns whether
	 * there may be more.
	 */
	boolean rescue(Session session, Lease lease) throws SQLException {
		List<String> known = new ArrayList<>(submitted);
		active.all().forEach((run) -> known.add(run.claim().id()));
		List<Unattended> rows = RecoveryRepository.unattended(session, membership.node().id(), known, BATCH,
				this::read);
		boolean found = false;
		for (Unattended row : rows) {
			String id = row.run().id();
			if (!active.owns(id) && !(row.fired() && coexistence.mayBeAlive(session, row.owner()))) {
				found = true;
				AttemptResult result = resultOf(session, row);
				submitted.add(id);
				completer.submit(lease, result, (written) -> {
					submitted.remove(id);
					if (written) {
						log(result);
					}
					else {
						completer.reportUnattended();
					}
				});
			}
		}
		return found && rows.size() == BATCH;
	}

	private AttemptResult resultOf(Session session, Unattended row) throws SQLException {
		ClaimedRun run = row.run();
		long now = membership.clock().now();
		if (!row.fired()) {
			return new AttemptResult(run, null, null, null, AttemptResult.Effects.NONE);
		}
		if (row.unstarted()) {
			return AttemptResult.handedBack(run, now);
		}
		QueuedRun next = run.traits().recoverable() ? suspects.recovery(session, run, row.owner(), row.firedAt())
				: null;
		return AttemptResult
			.of(run, Outcome.ABANDONED, row.firedAt(), now,
					"Node " + run.node() + " died or was cut off during the attempt", next)
			.limitedTo(membership.node().maxRecoveries());
	}

	private static void log(AttemptResult result) {
		if (result.attempt() != null) {
			logger.warn("{}. Run {} of job {} {}", Text.oneLine(result.attempt().error()), result.claim().runId(),
					Text.oneLine(result.claim().job()), (result.next() != null) ? "starts again" : "is abandoned");
		}
	}

	private Unattended read(ResultSet row) throws SQLException {
		TriggerKey trigger = Keys.trigger(row);
		boolean reserved = FiredTriggerRepository.RESERVED.equals(row.getString("state"));
		// Stock Quartz names no job in a row that it has only acquired.
		boolean fired = (reserved || Constants.STATE_EXECUTING.equals(row.getString("state")))
				&& row.getString("job_name") != null;
		JobDataMap data = new JobDataMap();
		RunData inherited = RunData.FIRST;
		boolean readable = true;
		try {
			data = blobs.decodeData(row.getBytes("job_data"));
			inherited = RunData.read(trigger, data);
		}
		catch (JobPersistenceException | RuntimeException ex) {
			readable = false;
			events.error("The data of trigger " + trigger + " can't be read, so its run can't be recovered", ex, true);
		}
		// A run's own trigger is gone only if someone has unscheduled it.
		boolean unscheduled = QueuedRun.isRun(trigger) && row.getObject("is_spent") == null;
		// For the null, see Coexistence.recoveryFlag.
		boolean recoverable = row.getBoolean("requests_recovery") || row.wasNull();
		ClaimedRun.Traits traits = new ClaimedRun.Traits(row.getBoolean("is_nonconcurrent"),
				recoverable && readable && !unscheduled, row.getBoolean("is_durable") || !fired,
				row.getBoolean("is_spent") && fired);
		String owner = row.getString("instance_name");
		ClaimedRun.Source source = new ClaimedRun.Source(trigger, data, row.getInt("priority"),
				row.getLong("prev_fire_time"));
		ClaimedRun run = new ClaimedRun(row.getString("entry_id"),
				fired ? Keys.job(row) : new JobKey(trigger.getName()), source, inherited, row.getLong("sched_time"),
				owner.endsWith(Member.DISOWNED) ? owner.substring(0, owner.length() - Member.DISOWNED.length()) : owner,
				traits);
		return new Unattended(run, owner, row.getLong("fired_time"), fired,
				(reserved || owner.equals(membership.node().id())) && readable);
	}

	private record Unattended(ClaimedRun run, String owner, long firedAt, boolean fired, boolean unstarted) {

	}

}
