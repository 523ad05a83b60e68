package dev.quartet.internal.operations;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

import dev.quartet.internal.cluster.RunningRuns;
import dev.quartet.internal.jdbc.Query;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.run.Lane;
import dev.quartet.internal.store.LaneRepository;
import dev.quartet.internal.store.PartitionRepository;
import dev.quartet.internal.store.PauseRepository;
import dev.quartet.internal.store.RunState;
import dev.quartet.spi.Backlog;
import dev.quartet.spi.Queues;
import dev.quartet.spi.Waiting;
import org.quartz.JobKey;

/**
 * Finds a job's busiest partitions. Partitions have no rows of their own, so their runs
 * are read from the index of lanes, a bounded number of times.
 */
final class PartitionSummaryRepository {

	static final Comparator<Queues.Partition> BUSIEST_FIRST = Comparator
		.comparingInt((Queues.Partition partition) -> partition.waiting().queued() + partition.running())
		.thenComparingLong((partition) -> partition.waiting().longestWaitMillis())
		.reversed()
		.thenComparing(Queues.Partition::name);

	private static final int CHUNK = 1_000;

	private static final int MAX_CHUNKS = 10;

	private PartitionSummaryRepository() {
	}

	static Queues.Partitions busiest(Session session, JobKey job, int limit, long now) throws SQLException {
		List<Lane> lanes = LaneRepository.lanesOf(session, job, RunState.PARTITIONED);
		Map<String, Integer> running = running(session, job);
		Map<String, Integer> seen = new HashMap<>(running);
		boolean sampled = false;
		for (Lane lane : lanes) {
			sampled |= !scan(session, lane, Math.max(MAX_CHUNKS / lanes.size(), 1), seen);
		}
		Set<String> candidates = new HashSet<>(mostFrequent(seen, limit));
		if (sampled) {
			candidates.addAll(mostFrequent(amongOldestAndNewest(session, job), limit));
		}
		boolean paused = PauseRepository.holdsRunsOf(session, job);
		List<Queues.Partition> partitions = new ArrayList<>();
		for (String name : candidates) {
			partitions.add(new Queues.Partition(job, name, waiting(session, lanes, name, paused, now),
					running.getOrDefault(name, 0)));
		}
		return new Queues.Partitions(partitions.stream().sorted(BUSIEST_FIRST).limit(limit).toList(), sampled);
	}

	static Queues.Partition find(Session session, JobKey job, String name, long now) throws SQLException {
		return new Queues.Partition(job, name,
				waiting(session, LaneRepository.lanesOf(session, job, RunState.PARTITIONED), name,
						PauseRepository.holdsRunsOf(session, job), now),
				running(session, job).getOrDefault(name, 0));
	}

	private static Waiting waiting(Session session, List<Lane> lanes, String name, boolean paused, long now)
			throws SQLException {
		Waiting waiting = Waiting.NONE;
		for (Lane lane : lanes) {
			waiting = waiting
				.plus(LaneSampleRepository.ofPartition(session, lane, name, now, Backlog.LIMIT).toWaiting(paused, now));
		}
		return waiting;
	}

	/**
	 * Counts runs by partition, and returns whether it has seen every partition. One that
	 * fills a chunk is stepped over, so it can't hide the others.
	 */
	private static boolean scan(Session session, Lane lane, int chunks, Map<String, Integer> counts)
			throws SQLException {
		String from = "";
		for (int i = 0; i < chunks; i++) {
			List<String> runs = LaneSampleRepository.partitionsOfRuns(session, lane, from, CHUNK);
			if (runs.size() < CHUNK) {
				runs.forEach((name) -> counts.merge(name, 1, Integer::sum));
				return true;
			}
			String last = runs.get(CHUNK - 1);
			boolean fills = runs.get(0).equals(last);
			runs.stream()
				.filter((name) -> fills || !name.equals(last))
				.forEach((name) -> counts.merge(name, 1, Integer::sum));
			from = fills ? PartitionRepository.successorOf(last) : last;
		}
		return false;
	}

	/** A partition with a large share of the runs shows at one end of their ids. */
	private static Map<String, Integer> amongOldestAndNewest(Session session, JobKey job) throws SQLException {
		String end = """
				(SELECT CASE WHEN state = 'PARTITIONED' AND sched_name = :sched AND job_group = :group AND job_name = :name
				  THEN lane END FROM QRTZ_RUNS {index PRIMARY} ORDER BY run_id :direction LIMIT :limit)""";
		return count(session.sql(end.replace(":direction", "ASC") + " UNION ALL " + end.replace(":direction", "DESC"))
			.replanned()
			.key(job)
			.with("limit", CHUNK));
	}

	private static Map<String, Integer> running(Session session, JobKey job) throws SQLException {
		return count(session
			.sql("SELECT partition_key " + RunningRuns.from(session) + " AND job_group = :group AND job_name = :name")
			.replanned()
			.key(job));
	}

	private static Map<String, Integer> count(Query partitions) throws SQLException {
		return partitions.list((row) -> Optional.ofNullable(row.getString(1)))
			.stream()
			.flatMap(Optional::stream)
			.collect(Collectors.toMap((name) -> name, (name) -> 1, Integer::sum));
	}

	private static List<String> mostFrequent(Map<String, Integer> counts, int limit) {
		return counts.entrySet()
			.stream()
			.sorted(Map.Entry.<String, Integer>comparingByValue().reversed().thenComparing(Map.Entry.comparingByKey()))
			.limit(limit)
			.map(Map.Entry::getKey)
			.toList();
	}

}
