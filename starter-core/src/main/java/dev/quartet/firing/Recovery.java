package dev.quartet.firing;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

import dev.quartet.Outcome;
import dev.quartet.cluster.Lease;
import dev.quartet.execution.Ending;
import dev.quartet.execution.Firing;
import dev.quartet.execution.QueuedRun;
import dev.quartet.execution.RunData;
import dev.quartet.jdbc.Keys;
import dev.quartet.jdbc.Session;
import dev.quartet.support.Text;
import org.quartz.JobDataMap;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;
import org.quartz.TriggerKey;
import org.quartz.impl.jdbcjobstore.Constants;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Winds up the rows of {@code FIRED_TRIGGERS} that nobody is working on: those of nodes
 * that are gone, and those of a claim whose acknowledgement never reached this node.
 */
final class Recovery {

	private static final Logger logger = LoggerFactory.getLogger(Recovery.class);

	private static final int BATCH = 100;

	private static final String DISOWNED = " (gone)";

	private final Node node;

	private final Settler settler;

	private final Predicate<String> isBeingClaimed;

	private final Runnable lookAgain;

	private final Set<String> submitted = ConcurrentHashMap.newKeySet();

	Recovery(Node node, Settler settler, Predicate<String> isBeingClaimed, Runnable lookAgain) {
		this.lookAgain = lookAgain;
		this.node = node;
		this.settler = settler;
		this.isBeingClaimed = isBeingClaimed;
	}

	boolean isIdle() {
		return submitted.isEmpty();
	}

	/**
	 * Reads unattended rows and queues their endings. Returns whether there may be more.
	 */
	boolean recover(Session session, Lease lease) throws SQLException {
		List<String> known = new ArrayList<>(submitted);
		node.execution().runs().all().forEach((run) -> known.add(run.firing().id()));
		List<Unattended> rows = session.sql("unattended-firings")
			.with("node", node.id())
			.texts("skipped", known)
			.with("limit", BATCH)
			.list(this::read);
		boolean found = false;
		for (Unattended row : rows) {
			Firing firing = row.firing();
			// In this order: a claim registers its runs before it stops being under way.
			if (row.own() && (isBeingClaimed.test(firing.id()) || node.execution().runs().get(firing.id()) != null)) {
				continue;
			}
			found = true;
			Ending ending = endingOf(session, row);
			submitted.add(firing.id());
			settler.submit(lease, ending, (written) -> {
				submitted.remove(firing.id());
				if (written) {
					report(ending);
				}
				else {
					lookAgain.run();
				}
			});
		}
		return found && rows.size() == BATCH;
	}

	private Ending endingOf(Session session, Unattended row) throws SQLException {
		Firing firing = row.firing();
		long now = node.now();
		if (!row.fired()) {
			return new Ending(firing, null, null, null, Ending.Effects.NONE);
		}
		if (row.unstarted()) {
			return Ending.handedBack(firing, now);
		}
		QueuedRun next = firing.traits().recoverable()
				? new Suspects(node).recovery(session, firing, row.owner(), row.firedAt()) : null;
		String reason = "Node " + firing.node() + " died or was cut off during the attempt";
		return Ending.of(firing, Outcome.ABANDONED, row.firedAt(), now, reason, next)
			.limitedTo(node.settings().maxRecoveries());
	}

	private static void report(Ending ending) {
		Firing firing = ending.firing();
		if (ending.attempt() != null) {
			logger.warn("{}. Run {} of job {} {}", Text.oneLine(ending.attempt().error()), firing.runId(),
					Text.oneLine(firing.job()), (ending.next() != null) ? "starts again" : "is abandoned");
		}
	}

	private Unattended read(ResultSet row) throws SQLException {
		String id = row.getString("entry_id");
		TriggerKey trigger = Keys.trigger(row);
		// Stock Quartz names no job in a row that it has only acquired.
		boolean reserved = Reserve.STATE.equals(row.getString("state"));
		boolean fired = (reserved || Constants.STATE_EXECUTING.equals(row.getString("state")))
				&& row.getString("job_name") != null;
		JobDataMap data = new JobDataMap();
		RunData run = RunData.FIRST;
		boolean readable = true;
		try {
			data = node.tables().blobs().decodeData(row.getBytes("job_data"));
			run = RunData.read(trigger, data);
		}
		catch (JobPersistenceException | RuntimeException ex) {
			readable = false;
			node.signals()
				.error("The data of trigger " + trigger + " can't be read, so its run can't be recovered", ex);
		}
		// A run's own trigger is gone only if someone has unscheduled it.
		boolean unscheduled = QueuedRun.isRun(trigger) && row.getObject("is_spent") == null;
		String owner = row.getString("instance_name");
		// For the null, see StockQuartz.requestsRecovery.
		boolean recoverable = row.getBoolean("requests_recovery") || row.wasNull();
		Firing.Traits traits = new Firing.Traits(row.getBoolean("is_nonconcurrent"),
				recoverable && readable && !unscheduled, row.getBoolean("is_durable") || !fired,
				row.getBoolean("is_spent") && fired);
		Firing firing = new Firing(id, fired ? Keys.job(row) : new JobKey(trigger.getName()), trigger, data, run,
				row.getInt("priority"), row.getLong("sched_time"), row.getLong("prev_fire_time"),
				owner.endsWith(DISOWNED) ? owner.substring(0, owner.length() - DISOWNED.length()) : owner, traits);
		return new Unattended(firing, owner, row.getLong("fired_time"), fired, owner.equals(node.id()),
				(reserved || owner.equals(node.id())) && readable);
	}

	private record Unattended(Firing firing, String owner, long firedAt, boolean fired, boolean own,
			boolean unstarted) {

	}

}
