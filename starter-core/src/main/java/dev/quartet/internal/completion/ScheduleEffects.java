package dev.quartet.internal.completion;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

import dev.quartet.internal.definition.JobDefinition;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.run.AttemptResult;
import dev.quartet.internal.run.ClaimedRun;
import dev.quartet.internal.run.QueuedRun;
import dev.quartet.internal.store.JobRepository;
import dev.quartet.internal.store.Removals;
import dev.quartet.internal.store.TriggerRepository;
import dev.quartet.internal.store.TriggerStates;
import org.quartz.JobDataMap;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;
import org.quartz.Trigger.CompletedExecutionInstruction;
import org.quartz.TriggerKey;

/**
 * Applies what finished attempts change about their jobs and triggers.
 */
public final class ScheduleEffects {

	private final JobRepository jobs;

	private final TriggerRepository triggers;

	private final Removals removals;

	public ScheduleEffects(JobRepository jobs, TriggerRepository triggers, Removals removals) {
		this.jobs = jobs;
		this.triggers = triggers;
		this.removals = removals;
	}

	/**
	 * Returns the non-durable jobs, now locked, that may have lost their last trigger.
	 */
	List<JobKey> apply(Session session, List<AttemptResult> results) throws SQLException, JobPersistenceException {
		List<JobKey> nonDurable = lockNonDurableJobs(session, results);
		Map<JobKey, JobDataMap> data = new HashMap<>();
		for (AttemptResult result : results) {
			if (result.effects().jobData() != null) {
				data.put(result.claim().job(), result.effects().jobData());
			}
		}
		jobs.storeData(session, data);
		deleteTriggers(session, results);
		for (AttemptResult result : results) {
			applyInstruction(session, result);
		}
		return nonDurable;
	}

	void removeUnusedJobs(Session session, List<JobKey> locked) throws SQLException {
		removals.removeUnusedJobs(session, locked);
	}

	/**
	 * Reads each trigger's job again, since a job may be replaced during its run. Queued
	 * runs of durable jobs need no such check.
	 */
	private List<JobKey> lockNonDurableJobs(Session session, List<AttemptResult> results) throws SQLException {
		Map<TriggerKey, JobKey> owners = new HashMap<>();
		Set<JobKey> ofQueue = new HashSet<>();
		for (AttemptResult result : results) {
			ClaimedRun run = result.claim();
			if (run.firing() == null && !run.traits().durable()) {
				ofQueue.add(run.job());
			}
			else if (endsTrigger(result) && !(run.traits().durable() && QueuedRun.isRun(run.trigger()))) {
				owners.put(run.trigger(), run.job());
			}
		}
		List<JobKey> locked = removals.lockNonDurable(session,
				Stream.concat(owners.values().stream(), ofQueue.stream()).toList());
		Set<JobKey> stillOwners = locked.isEmpty() ? Set.of()
				: new HashSet<>(triggers.jobsOf(session, owners.keySet()));
		return locked.stream().filter((job) -> stillOwners.contains(job) || ofQueue.contains(job)).toList();
	}

	private void deleteTriggers(Session session, List<AttemptResult> results)
			throws SQLException, JobPersistenceException {
		Map<TriggerKey, Long> spent = new LinkedHashMap<>();
		List<TriggerKey> unwanted = new ArrayList<>();
		List<TriggerKey> superseded = new ArrayList<>();
		for (AttemptResult result : results) {
			ClaimedRun.Firing firing = result.claim().firing();
			if (firing == null) {
				continue;
			}
			if (result.next() != null && QueuedRun.isRun(firing.trigger())) {
				superseded.add(firing.trigger());
			}
			else if (firing.spent()) {
				spent.put(firing.trigger(), firing.previousTime());
			}
			else if (endsTrigger(result)) {
				unwanted.add(firing.trigger());
			}
		}
		triggers.deleteSpent(session, spent);
		removals.removeTriggers(session, unwanted);
		removals.discard(session, superseded);
	}

	private void applyInstruction(Session session, AttemptResult result) throws SQLException {
		ClaimedRun run = result.claim();
		switch (result.effects().instruction()) {
			case SET_TRIGGER_COMPLETE -> setState(session, originOf(run), TriggerStates.COMPLETE);
			case SET_TRIGGER_ERROR -> setState(session, originOf(run), TriggerStates.ERROR);
			case SET_ALL_JOB_TRIGGERS_COMPLETE ->
				setState(session, schedulesOf(session, run.job()), TriggerStates.COMPLETE);
			case SET_ALL_JOB_TRIGGERS_ERROR -> setState(session, schedulesOf(session, run.job()), TriggerStates.ERROR);
			default -> {
			}
		}
		Long next = result.effects().nextFireTime();
		if (next != null) {
			triggers.restartInterval(session, new TriggerKey(run.job().getName(), JobDefinition.SCHEDULES), next);
		}
	}

	private static List<TriggerKey> originOf(ClaimedRun run) {
		TriggerKey origin = run.origin();
		return (origin != null) ? List.of(origin) : List.of();
	}

	/** Queued runs are left out: each gets its own attempt and its own history. */
	private List<TriggerKey> schedulesOf(Session session, JobKey job) throws SQLException {
		return triggers.keysOfJobs(session, List.of(job)).stream().filter((key) -> !QueuedRun.isRun(key)).toList();
	}

	private void setState(Session session, List<TriggerKey> keys, String state) throws SQLException {
		triggers.setState(session, keys, (row) -> row.next() != null, state);
	}

	private static boolean endsTrigger(AttemptResult result) {
		ClaimedRun.Firing firing = result.claim().firing();
		return firing != null
				&& (firing.spent() || result.effects().instruction() == CompletedExecutionInstruction.DELETE_TRIGGER);
	}

}
