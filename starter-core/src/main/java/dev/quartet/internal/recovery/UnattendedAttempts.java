package dev.quartet.internal.recovery;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

import dev.quartet.internal.cluster.Member;
import dev.quartet.internal.jdbc.Blobs;
import dev.quartet.internal.jdbc.Keys;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.run.ClaimedRun;
import dev.quartet.internal.run.QueuedRun;
import dev.quartet.internal.store.FiredTriggerRepository;
import dev.quartet.internal.store.JobRepository;
import dev.quartet.internal.store.JobRow;
import dev.quartet.internal.store.RunRepository;
import dev.quartet.internal.store.TriggerRepository;
import dev.quartet.internal.store.TriggerRow;
import dev.quartet.internal.store.TriggerStates;
import dev.quartet.internal.support.SchedulerEvents;
import org.quartz.JobDataMap;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;
import org.quartz.TriggerKey;
import org.quartz.impl.jdbcjobstore.Constants;

/**
 * Reads the attempts that nobody is working on: those of nodes that are gone, and this
 * node's that it does not know of.
 */
public final class UnattendedAttempts {

	private final RunRepository runs;

	private final JobRepository jobs;

	private final TriggerRepository triggers;

	private final Blobs blobs;

	private final SchedulerEvents events;

	public UnattendedAttempts(RunRepository runs, JobRepository jobs, TriggerRepository triggers, Blobs blobs,
			SchedulerEvents events) {
		this.runs = runs;
		this.jobs = jobs;
		this.triggers = triggers;
		this.blobs = blobs;
		this.events = events;
	}

	/** Returns up to the limit from each of the two tables that own attempts. */
	List<Unattended> find(Session session, String node, Set<String> known, int limit) throws SQLException {
		List<String> ids = RecoveryRepository.unattendedRuns(session, node, known::contains, limit);
		List<Unattended> found = new ArrayList<>();
		for (String id : ids) {
			// A peer may have rescued and claimed the run since.
			RunRepository.Row row = runs.find(session, ClaimedRun.runIdOf(id)).orElse(null);
			if (row != null && row.claim() != null && row.attemptId().equals(id)) {
				found.add(read(session, row.run(), row.claim(), node));
			}
		}
		found.addAll(
				RecoveryRepository.unattended(session, node, List.copyOf(known), limit, (row) -> readFired(row, node)));
		return found;
	}

	private Unattended read(Session session, QueuedRun run, RunRepository.Claim claim, String node)
			throws SQLException {
		ClaimedRun.Firing firing = null;
		if (run.run().origin() != null && run.run().scheduledAt() == null) {
			for (TriggerRow row : triggers.rows(session, List.of(run.run().origin()))) {
				firing = new ClaimedRun.Firing(row.key(), row.previous(),
						row.next() <= 0 && TriggerStates.COMPLETE.equals(row.state()));
			}
		}
		boolean durable = jobs.row(session, run.job()).map(JobRow::durable).orElse(true);
		boolean exclusive = FiredTriggerRepository.exists(session,
				ClaimedRun.idOf(run.id(), run.run().attempt(), claim.id()));
		return new Unattended(
				ClaimedRun.of(run, claim.id(), firing, nameOf(claim.node()),
						new ClaimedRun.Traits(exclusive, claim.recoverable(), durable, true)),
				claim.node(), claim.at(), true, claim.node().equals(node));
	}

	private Unattended readFired(ResultSet row, String node) throws SQLException {
		TriggerKey trigger = Keys.trigger(row);
		boolean reserved = FiredTriggerRepository.RESERVED.equals(row.getString("state"));
		// Stock Quartz names no job in a row that it has only acquired.
		boolean fired = (reserved || Constants.STATE_EXECUTING.equals(row.getString("state")))
				&& row.getString("job_name") != null;
		String id = row.getString("entry_id");
		JobKey job = fired ? Keys.job(row) : new JobKey(trigger.getName());
		QueuedRun run = new QueuedRun(ClaimedRun.runIdOf(id), job, row.getLong("sched_time"), row.getInt("priority"),
				new JobDataMap());
		boolean readable = true;
		try {
			run = !fired ? run : QueuedRun.of(trigger, run::id, job, run.dueAt(), run.priority(),
					blobs.decodeData(row.getBytes("job_data")));
		}
		catch (JobPersistenceException | RuntimeException ex) {
			readable = false;
			events.error("The data of trigger " + trigger + " can't be read, so its run can't be recovered", ex, true);
		}
		// A run's own trigger is gone only if someone has unscheduled it.
		boolean unscheduled = QueuedRun.isRun(trigger) && row.getObject("is_spent") == null;
		// Quartet 0.1 wrote null for an annotated method, so that stock would not recover
		// it.
		boolean recoverable = row.getBoolean("requests_recovery") || row.wasNull();
		ClaimedRun.Traits traits = new ClaimedRun.Traits(row.getBoolean("is_nonconcurrent"),
				recoverable && readable && !unscheduled, row.getBoolean("is_durable") || !fired, false);
		ClaimedRun.Firing firing = new ClaimedRun.Firing(trigger, row.getLong("prev_fire_time"),
				row.getBoolean("is_spent") && fired);
		String owner = row.getString("instance_name");
		return new Unattended(new ClaimedRun(id, run, firing, nameOf(owner), traits), owner, row.getLong("fired_time"),
				fired, (reserved || owner.equals(node)) && readable);
	}

	private static String nameOf(String owner) {
		return owner.endsWith(Member.DISOWNED) ? owner.substring(0, owner.length() - Member.DISOWNED.length()) : owner;
	}

	/**
	 * An attempt without a node.
	 *
	 * @param fired false if its row stands for no attempt
	 * @param unstarted whether it is known that its job was not called
	 */
	record Unattended(ClaimedRun run, String owner, long firedAt, boolean fired, boolean unstarted) {
	}

}
