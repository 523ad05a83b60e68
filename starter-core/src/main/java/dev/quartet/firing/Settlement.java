package dev.quartet.firing;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

import dev.quartet.cluster.Lease;
import dev.quartet.cluster.News;
import dev.quartet.execution.Ending;
import dev.quartet.execution.Firing;
import dev.quartet.execution.JobDefinition;
import dev.quartet.execution.QueuedRun;
import dev.quartet.jdbc.Session;
import dev.quartet.rows.RunRows;
import dev.quartet.rows.Tables;
import dev.quartet.rows.TriggerStates;
import org.quartz.JobDataMap;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;
import org.quartz.Trigger.CompletedExecutionInstruction;
import org.quartz.TriggerKey;

/**
 * Stores how some attempts ended, with their history and any further attempts, in one
 * transaction. Deleting an attempt's row of {@code FIRED_TRIGGERS} is the proof of
 * ownership: whoever finds it gone changes nothing.
 */
final class Settlement {

	private final Node node;

	private final Tables tables;

	private final Session session;

	Settlement(Node node, Session session) {
		this.node = node;
		this.tables = node.tables();
		this.session = session;
	}

	/** Returns the endings that took effect. */
	List<Ending> settle(Lease lease, List<Ending> offered) throws SQLException, JobPersistenceException {
		if (!offered.stream().allMatch(Settlement::changesOnlyItsRun)) {
			tables.stock().lock(session);
		}
		node.membership().fence(session, lease);
		List<Ending> endings = release(offered, node.now());
		List<JobKey> perishable = lockPerishableJobs(endings);
		storeJobData(endings);
		deleteTriggers(endings);
		applyInstructions(endings);
		endings = queueFurtherAttempts(endings);
		tables.removals().removeLapsedJobs(session, perishable);
		tables.blocking()
			.unblock(session,
					endings.stream()
						.map(Ending::firing)
						.filter((firing) -> firing.traits().exclusive())
						.map(Firing::job)
						.toList());
		tables.blocking()
			.release(session,
					endings.stream()
						.filter((ending) -> ending.attempt() == null && ending.next() == null)
						.map((ending) -> ending.firing().trigger())
						.toList());
		record(endings);
		return endings;
	}

	/** A job may have been replaced during its run. Only queued runs skip that look. */
	private List<JobKey> lockPerishableJobs(List<Ending> endings) throws SQLException {
		Map<TriggerKey, JobKey> jobs = new HashMap<>();
		for (Ending ending : endings) {
			Firing firing = ending.firing();
			if (endsTrigger(ending) && !(firing.traits().durable() && QueuedRun.isRun(firing.trigger()))) {
				jobs.put(firing.trigger(), firing.job());
			}
		}
		return tables.removals().lockPerishableOwners(session, jobs);
	}

	private List<Ending> release(List<Ending> offered, long now) throws SQLException {
		Set<String> owned = new HashSet<>(
				session.sql("delete-firings").texts("id", offered, (ending) -> ending.firing().id()).strings());
		Set<String> cancelled = new HashSet<>(session.sql("delete-notes").texts("id", owned).strings());
		return offered.stream()
			.filter((ending) -> owned.contains(ending.firing().id()))
			.map((ending) -> cancelled.contains(ending.firing().id()) ? ending.cancelled(now) : ending)
			.toList();
	}

	private void storeJobData(List<Ending> endings) throws SQLException, JobPersistenceException {
		Map<JobKey, JobDataMap> data = new HashMap<>();
		for (Ending ending : endings) {
			if (ending.effects().jobData() != null) {
				data.put(ending.firing().job(), ending.effects().jobData());
			}
		}
		tables.jobs().storeData(session, data);
	}

	private void deleteTriggers(List<Ending> endings) throws SQLException, JobPersistenceException {
		Map<TriggerKey, Long> spent = new LinkedHashMap<>();
		List<TriggerKey> unwanted = new ArrayList<>();
		List<TriggerKey> superseded = new ArrayList<>();
		for (Ending ending : endings) {
			Firing firing = ending.firing();
			if (ending.next() != null && QueuedRun.isRun(firing.trigger())) {
				superseded.add(firing.trigger());
			}
			else if (firing.traits().spent()) {
				spent.put(firing.trigger(), firing.triggerTime());
			}
			else if (endsTrigger(ending)) {
				unwanted.add(firing.trigger());
			}
		}
		tables.removals().deleteSpent(session, spent);
		if (!unwanted.isEmpty()) {
			tables.removals().removeTriggers(session, unwanted);
		}
		tables.removals().discard(session, superseded);
	}

	private void applyInstructions(List<Ending> endings) throws SQLException {
		for (Ending ending : endings) {
			Firing firing = ending.firing();
			TriggerKey origin = firing.origin();
			List<TriggerKey> own = (origin != null) ? List.of(origin) : List.of();
			switch (ending.effects().instruction()) {
				case SET_TRIGGER_COMPLETE -> setState(own, TriggerStates.COMPLETE);
				case SET_TRIGGER_ERROR -> setState(own, TriggerStates.ERROR);
				case SET_ALL_JOB_TRIGGERS_COMPLETE -> setStateOfAll(firing.job(), TriggerStates.COMPLETE);
				case SET_ALL_JOB_TRIGGERS_ERROR -> setStateOfAll(firing.job(), TriggerStates.ERROR);
				default -> {
				}
			}
			Long next = ending.effects().nextFireTime();
			if (next != null) {
				session.sql("restart-delay")
					.key(new TriggerKey(firing.job().getName(), JobDefinition.SCHEDULES))
					.with("next", next)
					.update();
			}
		}
	}

	/** Queued runs are left alone: each gets its own attempt and its own history. */
	private void setStateOfAll(JobKey job, String state) throws SQLException {
		setState(tables.triggers()
			.keysOfJobs(session, List.of(job))
			.stream()
			.filter((key) -> !QueuedRun.isRun(key))
			.toList(), state);
	}

	private void setState(List<TriggerKey> keys, String state) throws SQLException {
		tables.triggers().setState(session, keys, (row) -> row.next() != null, state);
	}

	/** A run whose job has been deleted meanwhile ends here, as cancelled. */
	private List<Ending> queueFurtherAttempts(List<Ending> endings) throws SQLException, JobPersistenceException {
		List<QueuedRun> further = endings.stream().map(Ending::next).filter(Objects::nonNull).toList();
		Set<String> jobless = tables.runs()
			.insert(session, further)
			.stream()
			.map(QueuedRun::id)
			.collect(Collectors.toSet());
		return jobless.isEmpty() ? endings
				: endings.stream()
					.map((ending) -> jobless.contains(ending.firing().runId()) ? ending.cancelled(node.now()) : ending)
					.toList();
	}

	private void record(List<Ending> endings) throws SQLException, JobPersistenceException {
		List<RunRows.UniqueKey> keys = new ArrayList<>();
		News news = News.NONE;
		for (Ending ending : endings) {
			Firing firing = ending.firing();
			if (ending.next() == null && firing.run().uniqueKey() != null) {
				keys.add(new RunRows.UniqueKey(firing.job(), firing.run().uniqueKey(), firing.runId()));
			}
			if (ending.next() == null && QueuedRun.GROUP.equals(firing.trigger().getGroup())) {
				news = news.and(News.FINISHES);
			}
			if (firing.traits().exclusive() || ending.effects().nextFireTime() != null) {
				news = news.and(News.DUE_NOW);
			}
		}
		tables.runs().releaseKeys(session, keys);
		tables.history().record(session, endings.stream().flatMap((ending) -> ending.entry().stream()).toList());
		node.broadcaster().announce(session, news);
	}

	private static boolean changesOnlyItsRun(Ending ending) {
		Firing firing = ending.firing();
		return firing.origin() == null && firing.traits().durable() && !firing.traits().exclusive()
				&& ending.effects().jobData() == null;
	}

	private static boolean endsTrigger(Ending ending) {
		return ending.firing().traits().spent()
				|| ending.effects().instruction() == CompletedExecutionInstruction.DELETE_TRIGGER;
	}

}
