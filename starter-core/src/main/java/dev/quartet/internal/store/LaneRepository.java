package dev.quartet.internal.store;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

import dev.quartet.internal.jdbc.Dialect;
import dev.quartet.internal.jdbc.Keys;
import dev.quartet.internal.jdbc.Query;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.run.Lane;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;

/**
 * Finds runs through the index of lanes. No statement here steps over the runs of another
 * lane, so its cost does not depend on their number.
 */
public final class LaneRepository {

	private static final String HEAD_COLUMNS = "t.state, t.job_group, t.job_name, t.priority, t.due_at, t.run_id";

	static final String OF_JOB = "t.job_group = :group AND t.job_name = :name";

	private static final String HOLDS = PauseRepository.holdsRunsOf("t.job_group", "t.job_name") + " AS is_paused, "
			+ QuartzTables.JOB_IS_BLOCKED + " AS is_blocked";

	private LaneRepository() {
	}

	/** Returns the first run of every lane, with one look-up in the index for each. */
	public static List<Lane.Head> heads(Session session) throws SQLException {
		if (session.dialect() == Dialect.POSTGRESQL) {
			String next = first(session,
					"(t.job_group, t.job_name, t.priority) > (l.job_group, l.job_name, l.priority)", "job_group");
			return session
				.sql("WITH RECURSIVE head AS (" + firstOfEachState(session)
						+ " UNION ALL SELECT n.* FROM head l CROSS JOIN LATERAL " + next.replace(":state", "l.state")
						+ " n) SELECT t.*, " + HOLDS + " FROM head t")
				.replanned()
				.list(LaneRepository::readHead);
		}
		List<Lane.Head> heads = new ArrayList<>();
		for (Lane.Head first : head(session, "(" + firstOfEachState(session) + ")").list(LaneRepository::readHead)) {
			for (Lane.Head head = first; head != null; head = headAfter(session, head.lane()).orElse(null)) {
				heads.add(head);
			}
		}
		return heads;
	}

	/** Returns a lane's first run after the given position, which partitions ignore. */
	public static Optional<Lane.Head> head(Session session, Lane lane, Lane.Position from) throws SQLException {
		Range range = new Range(RunState.of(lane), lane, from, Long.MAX_VALUE, 1, false);
		return range
			.bind(head(session, lane,
					lane.partitioned() ? first(session, OF_JOB + " AND t.priority = :priority", "lane")
							: "(SELECT " + HEAD_COLUMNS + " " + range.sql(session) + ")"))
			.first(LaneRepository::readHead);
	}

	/**
	 * Returns the first run of the job's next higher lane, if that is below a priority.
	 */
	public static Optional<Lane.Head> headAbove(Session session, Lane lane, long below) throws SQLException {
		return head(session, lane,
				first(session, OF_JOB + " AND t.priority >= :least AND t.priority < :below", "priority"))
			.key(lane.job())
			.with("least", lane.priority() + 1L)
			.with("below", below)
			.first(LaneRepository::readHead);
	}

	/** Returns the lanes in which a job has runs in this state. */
	public static List<Lane> lanesOf(Session session, JobKey job, RunState state) throws SQLException {
		List<Lane> lanes = new ArrayList<>();
		for (long least = Long.MIN_VALUE;; least = lanes.get(lanes.size() - 1).priority() + 1L) {
			List<Integer> next = session
				.sql("SELECT t.priority FROM " + first(session, OF_JOB + " AND t.priority >= :least", "priority")
						+ " t")
				.replanned()
				.key(job)
				.with("state", state.name())
				.with("least", least)
				.listLatest((row) -> row.getInt(1));
			if (next.isEmpty()) {
				return lanes;
			}
			lanes.add(new Lane(job, Collections.min(next), state == RunState.PARTITIONED));
		}
	}

	/**
	 * Returns the positions of the first runs of a range, as far as their data fits a
	 * chunk.
	 */
	public static List<Lane.Position> positions(Session session, Range range) throws SQLException {
		return fitting(range, query(session, range, "").replanned().listLatest(Sized::read));
	}

	/** Hands over the ids of the runs from a range's start on, a chunk at a time. */
	static void forEachChunk(Session session, Range from, ChunkAction action)
			throws SQLException, JobPersistenceException {
		Range range = from;
		while (true) {
			List<Lane.Position> chunk = positions(session, range);
			if (!chunk.isEmpty()) {
				action.accept(chunk.stream().map(Lane.Position::runId).toList());
				// The rest of one time comes first, because only then does H2 start at
				// the id.
				Lane.Position last = chunk.get(chunk.size() - 1);
				range = range.between(last, last.dueAt());
			}
			else if (range.dueBy() < Long.MAX_VALUE) {
				range = range.between(Lane.Position.before(range.dueBy() + 1), Long.MAX_VALUE);
			}
			else {
				return;
			}
		}
	}

	/** Counts a lane's queued runs from a position to a time, up to a limit. */
	public static int count(Session session, Lane lane, Lane.Position from, long dueBy, int limit) throws SQLException {
		Range range = new Range(RunState.QUEUED, lane, from, dueBy, limit, false);
		return (int) range.bind(session.sql("SELECT count(*) FROM (SELECT 1 AS one " + range.sql(session) + ") t"))
			.replanned()
			.number();
	}

	/** Counts all of a job's runs that have not started. */
	public static long countWaiting(Session session, JobKey job) throws SQLException {
		return session.sql(
				"SELECT count(*) FROM QRTZ_RUNS t {index quartet_lanes} WHERE t.{index_state} IN (:states) AND t.state IN (:states) AND t.sched_name = :sched AND "
						+ OF_JOB)
			.key(job)
			.with("states", RunState.WAITING.stream().map(Enum::name).toList())
			.number();
	}

	/** Returns those of the jobs that have a run, in whatever state. */
	public static List<JobKey> withRuns(Session session, Collection<JobKey> jobs) throws SQLException {
		// Without an order, PostgreSQL might read the table in the hope of an early
		// match.
		String order = (session.dialect() == Dialect.POSTGRESQL) ? "ORDER BY r.priority, r.lane" : "";
		String anyRun = Arrays.stream(RunState.values())
			.map((state) -> """
					(SELECT 1 FROM QRTZ_RUNS r {index quartet_lanes} WHERE r.{index_state} = '%s' AND r.sched_name = :sched
					 AND r.job_group = t.job_group AND r.job_name = t.job_name %s LIMIT 1)"""
				.formatted(state, order))
			.collect(Collectors.joining(", ", "coalesce(", ") IS NOT NULL"));
		return QuartzTables.JOBS.rows(session, jobs).where(anyRun).selectLatest("t.job_group, t.job_name", Keys::job);
	}

	/**
	 * Returns whether a job has a waiting run that nobody is deleting. Only for
	 * PostgreSQL.
	 */
	static boolean hasUnlockedRuns(Session session, Collection<JobKey> jobs) throws SQLException {
		for (JobKey job : jobs) {
			if (anyWaiting(
					session.sql("SELECT 1 " + scan(session, OF_JOB, "priority") + " LIMIT 1 FOR KEY SHARE SKIP LOCKED")
						.key(job))) {
				return true;
			}
		}
		return false;
	}

	static boolean hasQueuedRuns(Session session) throws SQLException {
		return anyWaiting(session.sql("SELECT 1 " + scan(session, "TRUE", "job_group") + " LIMIT 1"));
	}

	private static boolean anyWaiting(Query query) throws SQLException {
		for (RunState state : RunState.WAITING) {
			if (query.replanned().with("state", state.name()).exists()) {
				return true;
			}
		}
		return false;
	}

	/** Locks the first runs of a range that nobody has locked, and returns their ids. */
	static List<String> lock(Session session, Range range) throws SQLException {
		return fitting(range, query(session, range, " FOR UPDATE SKIP LOCKED").list(Sized::read)).stream()
			.map(Lane.Position::runId)
			.toList();
	}

	/** The same for some partitions, with a number of runs for each. */
	static List<String> lock(Session session, Range range, Map<String, Integer> partitions) throws SQLException {
		List<Sized> runs = new ArrayList<>();
		for (Map.Entry<String, Integer> partition : partitions.entrySet()) {
			runs.addAll(
					query(session, range.in(partition.getKey()).first(partition.getValue()), " FOR UPDATE SKIP LOCKED")
						.list(Sized::read));
		}
		return fitting(range.first(runs.size()), runs).stream().map(Lane.Position::runId).toList();
	}

	private static Query query(Session session, Range range, String lock) {
		return range
			.bind(session.sql("SELECT t.due_at, t.run_id, " + RunRepository.SIZE + " " + range.sql(session) + lock));
	}

	private static List<Lane.Position> fitting(Range range, List<Sized> runs) {
		List<Sized> first = runs.stream().sorted(Comparator.comparing(Sized::position)).limit(range.limit()).toList();
		return Chunks.fitting(first, Sized::bytes).stream().map(Sized::position).toList();
	}

	/**
	 * H2 starts no scan at a row value, and reads the rows that equal the bound of a
	 * {@code >}. So this has three look-ups, each from the least value that can follow.
	 */
	private static Optional<Lane.Head> headAfter(Session session, Lane lane) throws SQLException {
		return head(session, lane,
				"(" + first(session, OF_JOB + " AND t.priority >= :nextPriority", "priority") + " UNION ALL "
						+ first(session, "t.job_group = :group AND t.job_name >= :nextName", "job_name") + " UNION ALL "
						+ first(session, "t.job_group >= :nextGroup", "job_group")
						+ " ORDER BY job_group, job_name, priority LIMIT 1)")
			.key(lane.job())
			.with("nextPriority", lane.priority() + 1L)
			.with("nextName", lane.job().getName() + "\0")
			.with("nextGroup", lane.job().getGroup() + "\0")
			.first(LaneRepository::readHead);
	}

	private static String firstOfEachState(Session session) {
		String first = first(session, "TRUE", "job_group");
		return first.replace(":state", "'QUEUED'") + " UNION ALL " + first.replace(":state", "'PARTITIONED'");
	}

	private static Query head(Session session, Lane lane, String run) {
		return head(session, run).with("state", RunState.of(lane).name());
	}

	private static Query head(Session session, String runs) {
		return session.sql("SELECT t.*, " + HOLDS + " FROM " + runs + " t").replanned();
	}

	private static String first(Session session, String condition, String orderFrom) {
		return "(SELECT " + HEAD_COLUMNS + " " + scan(session, condition, orderFrom) + " LIMIT 1)";
	}

	/**
	 * Reads the index in its order. With ORDER BY, H2 would sort and lock the whole
	 * range.
	 * @param orderFrom the first column that the condition does not fix
	 */
	public static String scan(Session session, String condition, String orderFrom) {
		String order = "job_group, job_name, priority, lane, due_at, run_id";
		boolean h2 = session.dialect() == Dialect.H2;
		return "FROM QRTZ_RUNS t " + (h2 ? "USE INDEX (IDX_QRTZ_R_LANES)" : "{index quartet_lanes}")
				+ " WHERE t.{index_state} = :state AND t.state = :state AND t.sched_name = :sched AND " + condition
				+ (h2 ? "" : " ORDER BY " + order.substring(order.indexOf(orderFrom)));
	}

	private static Lane.Head readHead(ResultSet row) throws SQLException {
		return new Lane.Head(
				new Lane(Keys.job(row), row.getInt("priority"),
						RunState.PARTITIONED.name().equals(row.getString("state"))),
				new Lane.Position(row.getLong("due_at"), row.getString("run_id")), row.getBoolean("is_paused"),
				row.getBoolean("is_blocked"));
	}

	/**
	 * The first runs of a lane, after a position and up to a time.
	 *
	 * @param unlessPaused whether the range is empty while a pause holds the job's runs
	 */
	public record Range(RunState state, Lane lane, String partition, Lane.Position from, long dueBy, int limit,
			boolean unlessPaused) {

		public Range(RunState state, Lane lane, Lane.Position from, long dueBy, int limit, boolean unlessPaused) {
			this(state, lane, "", from, dueBy, limit, unlessPaused);
		}

		public static Range firstChunk(RunState state, Lane lane) {
			return new Range(state, lane, Lane.Position.START, Long.MAX_VALUE, Chunks.SIZE, false);
		}

		/** Returns the range of only its first runs. */
		public Range first(int count) {
			return new Range(state, lane, partition, from, dueBy, count, unlessPaused);
		}

		/** Returns the range in the lane of a partition. */
		public Range in(String other) {
			return new Range(state, lane, other, from, dueBy, limit, unlessPaused);
		}

		Range between(Lane.Position start, long end) {
			return new Range(state, lane, partition, start, end, limit, unlessPaused);
		}

		String sql(Session session) {
			String start = (session.dialect() == Dialect.POSTGRESQL) ? "(t.due_at, t.run_id) > (:from, :fromId{uuid})"
					: (from.dueAt() == dueBy) ? "t.due_at = :from AND t.run_id > :fromId"
							: "t.due_at >= :from AND (t.due_at > :from OR t.run_id > :fromId)";
			return scan(session,
					OF_JOB + " AND t.priority = :priority AND t.lane = :lane AND " + start + " AND t.due_at <= :dueBy"
							+ (unlessPaused ? " AND NOT " + PauseRepository.holdsRunsOf(":group", ":name") : ""),
					"due_at") + " LIMIT :limit";
		}

		Query bind(Query query) {
			return query.key(lane.job())
				.with("state", state.name())
				.with("priority", lane.priority())
				.with("lane", partition)
				.with("from", from.dueAt())
				.with("fromId", from.runId())
				.with("dueBy", dueBy)
				.with("limit", limit);
		}

	}

	/** Takes the ids of some runs. */
	@FunctionalInterface
	interface ChunkAction {

		void accept(List<String> runIds) throws SQLException, JobPersistenceException;

	}

	private record Sized(Lane.Position position, long bytes) {

		static Sized read(ResultSet row) throws SQLException {
			return new Sized(new Lane.Position(row.getLong(1), row.getString(2)), row.getLong(3));
		}

	}

}
