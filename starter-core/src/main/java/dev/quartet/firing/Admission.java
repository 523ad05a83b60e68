package dev.quartet.firing;

import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

import dev.quartet.jdbc.Keys;
import dev.quartet.jdbc.Query;
import dev.quartet.jdbc.Session;
import dev.quartet.rows.JobRow;
import dev.quartet.support.Text;
import org.quartz.JobDetail;
import org.quartz.JobKey;
import org.quartz.utils.Key;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides which jobs this node may start. It learns what it can't run from the rows that
 * it meets, and leaves those out of later claims.
 */
final class Admission {

	private static final Logger logger = LoggerFactory.getLogger(Admission.class);

	/**
	 * After this long, a job that was left alone gets another look: it may have changed.
	 */
	private static final Duration MEMORY = Duration.ofMinutes(1);

	private final Node node;

	private final Set<String> missingClasses = new HashSet<>();

	private final Set<JobKey> foreignJobs = new HashSet<>();

	private final Set<JobKey> contended = new HashSet<>();

	private long rememberedSince = System.nanoTime();

	Admission(Node node) {
		this.node = node;
	}

	/** Binds the parameters of the {@code runnable} condition. */
	Query restrict(Query query) {
		if (System.nanoTime() - rememberedSince > MEMORY.toNanos()) {
			foreignJobs.clear();
			rememberedSince = System.nanoTime();
		}
		List<JobKey> skipped = Stream.concat(foreignJobs.stream(), contended.stream()).toList();
		return query.texts("skippedGroups", skipped, Key::getGroup)
			.texts("skippedNames", skipped, Key::getName)
			.texts("skippedClasses", missingClasses)
			.texts("onlyJobs", node.membership().node().onlyJobs());
	}

	/** Lets the no-overlap jobs whose rows were locked take part again. */
	boolean forgetContention() {
		boolean any = !contended.isEmpty();
		contended.clear();
		return any;
	}

	/**
	 * Returns the jobs that may start. A no-overlap job's row is locked, and then read
	 * again, because a peer may have started or finished it since the claim's snapshot.
	 */
	Map<JobKey, JobRow> admit(Session session, Collection<JobRow> rows) throws SQLException {
		Map<JobKey, JobRow> admitted = new HashMap<>();
		List<JobKey> exclusive = new ArrayList<>();
		Set<JobKey> seen = new HashSet<>();
		for (JobRow row : rows) {
			if (seen.add(row.key())) {
				switch (judge(row)) {
					case SHARED -> admitted.put(row.key(), row);
					case EXCLUSIVE -> exclusive.add(row.key());
					case FOREIGN -> {
					}
				}
			}
		}
		if (!exclusive.isEmpty()) {
			List<JobKey> locked = session.sql("try-lock-jobs").keys(exclusive).list(Keys::job);
			session.sql("idle-jobs").keys(locked).list(JobRow::read).forEach((row) -> admitted.put(row.key(), row));
			exclusive.stream().filter((key) -> !admitted.containsKey(key)).forEach(contended::add);
		}
		return admitted;
	}

	private Verdict judge(JobRow row) {
		String className = row.className();
		if (className == null) {
			return Verdict.SHARED;
		}
		try {
			JobDetail job = node.tables().jobs().withoutData(row);
			if (!node.execution().catalog().mayRun(job)) {
				foreignJobs.add(row.key());
				return Verdict.FOREIGN;
			}
			return job.isConcurrentExecutionDisallowed() ? Verdict.EXCLUSIVE : Verdict.SHARED;
		}
		catch (ClassNotFoundException | LinkageError ex) {
			if (missingClasses.add(className)) {
				logger.warn("This node can't load {} and leaves its jobs to other nodes: {}", Text.oneLine(className),
						Text.oneLine(ex));
			}
			return Verdict.FOREIGN;
		}
		catch (RuntimeException badRow) {
			// It fails again when its trigger is decoded, and that reports it.
			return Verdict.SHARED;
		}
	}

	private enum Verdict {

		SHARED, EXCLUSIVE, FOREIGN

	}

}
