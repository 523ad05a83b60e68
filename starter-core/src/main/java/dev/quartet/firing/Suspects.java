package dev.quartet.firing;

import java.sql.SQLException;

import dev.quartet.execution.ActiveRun;
import dev.quartet.execution.Firing;
import dev.quartet.execution.QueuedRun;
import dev.quartet.execution.RunData;
import dev.quartet.jdbc.Session;
import org.quartz.JobDataMap;
import org.quartz.Trigger;

/**
 * Tells a run that kills its node from those that only shared the node with it.
 * <p>
 * A run with few recoveries left is a suspect. A node starts one suspect at a time, and
 * the next when that has ended or has lasted twice as long as before its last crash. A
 * further crash counts against a suspect only if no likelier cause started after it.
 */
final class Suspects {

	/** How long a suspect is put off while the node is watching another. */
	static final long WAIT_MILLIS = 1_000;

	/** The key, in a run's data, of how long its node starts no other suspect. */
	private static final String PROBATION = "QUARTET_PROBATION";

	/** How many of a run's recoveries are left when it becomes a suspect. */
	private static final int LAST_RECOVERIES = 2;

	/** Beyond this many attempts for each allowed recovery, every crash counts. */
	private static final int MAX_ATTEMPTS_PER_RECOVERY = 5;

	private final Node node;

	private final int threshold;

	private boolean admitted;

	/** Creates the judge of one claim or one recovery. */
	Suspects(Node node) {
		this.node = node;
		this.threshold = Math.max(node.settings().maxRecoveries() - LAST_RECOVERIES, 1);
	}

	/** Returns whether the trigger is a suspect that this node must not start yet. */
	boolean mustWait(Trigger trigger) {
		if (RunData.read(trigger.getKey(), trigger.getJobDataMap()).recoveries() < threshold) {
			return false;
		}
		boolean wait = admitted || node.execution().runs().all().stream().anyMatch(this::isOnProbation);
		admitted = true;
		return wait;
	}

	/** Returns the attempt that follows one whose node has died. */
	QueuedRun recovery(Session session, Firing firing, String owner, long firedAt) throws SQLException {
		long now = node.now();
		QueuedRun next = firing.recovery(Math.min(firing.scheduledAt(), now), firedAt,
				!isExcused(session, firing, owner, firedAt));
		next.data().putAsString(PROBATION, 2 * (now - firedAt));
		return next;
	}

	private boolean isOnProbation(ActiveRun run) {
		JobDataMap data = run.firing().data();
		return run.firing().run().recoveries() >= threshold && !run.hasEnded() && (!data.containsKey(PROBATION)
				|| node.now() - run.bundle().getFireTime().getTime() < data.getLongValue(PROBATION));
	}

	/**
	 * A likelier cause is a suspect, or a run of a job that has not succeeded since an
	 * earlier crash.
	 */
	private boolean isExcused(Session session, Firing firing, String owner, long firedAt) throws SQLException {
		if (firing.run().recoveries() < threshold
				|| firing.run().attempt() > (long) MAX_ATTEMPTS_PER_RECOVERY * node.settings().maxRecoveries()) {
			return false;
		}
		return session.sql("later-firings")
			.with("node", owner)
			.with("fired", firedAt)
			.list((row) -> Firing.attemptOf(row.getString("entry_id")) > threshold
					|| row.getLong("abandoned_at") > row.getLong("succeeded_at"))
			.contains(true);
	}

}
