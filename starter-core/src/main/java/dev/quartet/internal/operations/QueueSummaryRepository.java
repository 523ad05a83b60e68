package dev.quartet.internal.operations;

import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

import dev.quartet.internal.jdbc.Keys;
import dev.quartet.internal.jdbc.Query;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.limit.LimitSummaryRepository;
import dev.quartet.internal.operations.LaneSampleRepository.Sample;
import dev.quartet.internal.run.Lane;
import dev.quartet.internal.schedule.NextTimes;
import dev.quartet.internal.store.LaneRepository;
import dev.quartet.internal.store.RunState;
import dev.quartet.spi.Backlog;
import dev.quartet.spi.Depth;
import dev.quartet.spi.JobSummary;
import dev.quartet.spi.Waiting;
import org.jspecify.annotations.Nullable;
import org.quartz.JobKey;
import org.quartz.utils.Key;

/**
 * Counts the runs that wait, for display.
 */
final class QueueSummaryRepository {

	private static final String OF_JOB = "job_name = :name AND job_group = :group";

	/** A queue's lanes beyond this many are not counted. */
	private static final int MAX_LANES = 100;

	/** What a lane is still counted up to once its queue has reached the limit. */
	private static final int MIN_COUNT = 100;

	private static final List<RunState> IN_LANES = List.of(RunState.QUEUED, RunState.PARTITIONED, RunState.SEQUENCED);

	/** Adds the due runs that are not paused to the backlog of triggers. */
	Backlog addTo(Backlog triggers, Session session, long now) throws SQLException {
		Depth all = depths(session, now, (job) -> "").getOrDefault("", Depth.NONE)
			.plus(new Depth(triggers.due(), triggers.late(), triggers.longestWait()));
		return new Backlog(all.due(), all.late(), all.longestWait(), triggers.inError(), triggers.running());
	}

	/** Once a group has reached the limit of its counts, its other lanes cost no more. */
	Map<String, Depth> depths(Session session, long now, Function<JobKey, String> groupOf) throws SQLException {
		Map<String, Depth> depths = new HashMap<>();
		for (Lane.Head head : LaneRepository.heads(session)) {
			if (!head.paused() && (head.lane().partitioned() || head.position().dueAt() <= now)) {
				String group = groupOf.apply(head.lane().job());
				depths.merge(group, depthOf(session, head, now, depths.getOrDefault(group, Depth.NONE)), Depth::plus);
			}
		}
		for (Lane lane : LaneSampleRepository.sequencedLanes(session)) {
			if (!LaneSampleRepository.isPaused(session, RunState.SEQUENCED, lane)) {
				Sample sample = LaneSampleRepository.sample(session, RunState.SEQUENCED, lane, now, Backlog.LIMIT);
				depths.merge(groupOf.apply(lane.job()), new Depth(sample.due(), 0, waitSince(sample.firstDue(), now)),
						Depth::plus);
			}
		}
		for (Follower follower : followers(session, null, Backlog.LIMIT)) {
			if (!follower.paused() && follower.dueAt() <= now) {
				Duration wait = waitSince(follower.dueAt(), now);
				depths.merge(groupOf.apply(follower.job()),
						new Depth(1, (wait.compareTo(Backlog.LATE) > 0) ? 1 : 0, wait), Depth::plus);
			}
		}
		return depths;
	}

	/**
	 * Counts the runs of each group of jobs. The lanes that have waited longest come
	 * first, so that the oldest wait is known even if not all are counted.
	 */
	Map<String, Waiting> waiting(Session session, long now, Function<JobKey, String> groupOf) throws SQLException {
		Map<String, Waiting> groups = new HashMap<>();
		Map<String, Integer> lanes = new HashMap<>();
		List<Lane.Head> heads = new ArrayList<>(LaneRepository.heads(session));
		heads.sort(Comparator.comparing(Lane.Head::paused).thenComparing(Lane.Head::position));
		for (Lane.Head head : heads) {
			String group = groupOf.apply(head.lane().job());
			int limit = Math.max(Backlog.LIMIT - groups.getOrDefault(group, Waiting.NONE).queued(), MIN_COUNT);
			long dueAt = head.position().dueAt();
			Sample sample = (lanes.merge(group, 1, Integer::sum) <= MAX_LANES)
					? LaneSampleRepository.sample(session, RunState.of(head.lane()), head.lane(), now, limit)
					: new Sample(1, (dueAt <= now) ? 1 : 0, 0, dueAt, true, head.lane().partitioned());
			groups.merge(group, sample.toWaiting(head.paused(), now), Waiting::plus);
		}
		for (Lane lane : LaneSampleRepository.sequencedLanes(session)) {
			groups.merge(groupOf.apply(lane.job()),
					LaneSampleRepository.sample(session, RunState.SEQUENCED, lane, now, Backlog.LIMIT)
						.toWaiting(LaneSampleRepository.isPaused(session, RunState.SEQUENCED, lane), now),
					Waiting::plus);
		}
		for (Follower follower : followers(session, null, Backlog.LIMIT)) {
			groups.merge(groupOf.apply(follower.job()),
					Sample.of(follower.dueAt(), now).toWaiting(follower.paused(), now), Waiting::plus);
		}
		return groups;
	}

	/**
	 * Reads a job's runs.
	 * @param held whether a pause holds them
	 * @param limit how many are counted in each lane
	 */
	Runs runsOf(Session session, JobKey job, boolean held, long now, int limit) throws SQLException {
		Waiting waiting = Waiting.NONE;
		long firstDue = Long.MAX_VALUE;
		long sequencedSince = Long.MAX_VALUE;
		for (RunState state : IN_LANES) {
			for (Lane lane : LaneRepository.lanesOf(session, job, state)) {
				Sample sample = LaneSampleRepository.sample(session, state, lane, now, limit);
				waiting = waiting.plus(sample.toWaiting(held, now));
				if (!held && state == RunState.SEQUENCED) {
					sequencedSince = Math.min(sequencedSince, sample.firstDue());
				}
				else if (!held) {
					firstDue = Math.min(firstDue, sample.firstDue());
				}
			}
		}
		int following = 0;
		for (Follower follower : followers(session, job, limit)) {
			following += (!held && follower.dueAt() <= now) ? 1 : 0;
			waiting = waiting.plus(Sample.of(follower.dueAt(), now).toWaiting(held, now));
		}
		return new Runs(waiting, following, firstDue, sequencedSince);
	}

	/**
	 * Adds a job's runs to those that are stored as triggers, with what they wait for.
	 */
	JobSummary.Queued addTo(JobSummary.Queued triggers, Runs runs, Session session, JobKey job, long now, int limit)
			throws SQLException {
		long firstDue = Math.min(runs.firstDue(),
				(triggers.firstDue() != null) ? triggers.firstDue().toEpochMilli() : Long.MAX_VALUE);
		List<String> failed = !job.getGroup().equals(Key.DEFAULT_GROUP) ? List.of()
				: session.sql("""
						SELECT run_id FROM QRTZ_SEQUENCES {index quartet_by_state}
						WHERE state = 'FAILED' AND sched_name = :sched AND job_name = :name LIMIT :limit""")
					.key(job)
					.with("limit", limit)
					.strings();
		return new JobSummary.Queued(triggers.waiting().plus(runs.waiting()), triggers.paused(), runs.following(),
				(firstDue < NextTimes.LATEST) ? Instant.ofEpochMilli(firstDue) : null,
				new JobSummary.Waits((firstDue <= now) ? LimitSummaryRepository.describe(session, job, now) : List.of(),
						(runs.sequencedSince() <= now) ? Instant.ofEpochMilli(runs.sequencedSince()) : null,
						failed.size(), failed.stream().min(Comparator.naturalOrder()).orElse(null)));
	}

	private Depth depthOf(Session session, Lane.Head head, long now, Depth counted) throws SQLException {
		Sample sample = head.lane().partitioned()
				? LaneSampleRepository.sample(session, RunState.PARTITIONED, head.lane(), now, Backlog.LIMIT)
				: new Sample(0, count(session, head, now, Backlog.LIMIT - counted.due()),
						count(session, head, now - Backlog.LATE.toMillis() - 1, Backlog.LIMIT - counted.late()),
						head.position().dueAt(), false, false);
		boolean late = sample.late() > 0 && LimitSummaryRepository.describe(session, head.lane().job(), now).isEmpty();
		return new Depth(sample.due(), late ? sample.late() : 0, waitSince(sample.firstDue(), now));
	}

	private static Duration waitSince(long dueAt, long now) {
		return Duration.ofMillis(now - Math.min(dueAt, now));
	}

	private static int count(Session session, Lane.Head head, long dueBy, int limit) throws SQLException {
		return (limit > 0 && head.position().dueAt() <= dueBy)
				? LaneRepository.count(session, head.lane(), head.position().justBefore(), dueBy, limit) : 0;
	}

	/** Followers are few, since each is behind a run that has started. */
	private static List<Follower> followers(Session session, @Nullable JobKey job, int limit) throws SQLException {
		Query query = session.sql("SELECT job_group, job_name, priority, due_at FROM QRTZ_RUNS {index quartet_lanes}"
				+ " WHERE {index_state} = 'FOLLOWING' AND sched_name = :sched" + ((job != null) ? " AND " + OF_JOB : "")
				+ " LIMIT :limit");
		List<Map.Entry<Lane, Long>> rows = ((job != null) ? query.key(job) : query).replanned()
			.with("limit", limit)
			.list((row) -> Map.entry(new Lane(Keys.job(row), row.getInt("priority")), row.getLong("due_at")));
		Set<Lane> paused = new HashSet<>();
		for (Lane lane : rows.stream().map(Map.Entry::getKey).distinct().toList()) {
			if (LaneSampleRepository.isPaused(session, RunState.FOLLOWING, lane)) {
				paused.add(lane);
			}
		}
		return rows.stream()
			.map((row) -> new Follower(row.getKey().job(), row.getValue(), paused.contains(row.getKey())))
			.toList();
	}

	/**
	 * A job's rows of {@code RUNS}. A time is the largest number if there is no such run.
	 */
	record Runs(Waiting waiting, int following, long firstDue, long sequencedSince) {

		static final Runs NONE = new Runs(Waiting.NONE, 0, Long.MAX_VALUE, Long.MAX_VALUE);

	}

	private record Follower(JobKey job, long dueAt, boolean paused) {
	}

}
