package dev.quartet.internal.store;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

import dev.quartet.internal.cluster.DatabaseClock;
import dev.quartet.internal.cluster.Notification;
import dev.quartet.internal.cluster.Notifier;
import dev.quartet.internal.history.HistoryRepository;
import dev.quartet.internal.jdbc.Blobs;
import dev.quartet.internal.jdbc.Keys;
import dev.quartet.internal.jdbc.Lock;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.run.HistoryEntry;
import dev.quartet.internal.run.QueuedRun;
import dev.quartet.internal.run.RunData;
import org.jspecify.annotations.Nullable;
import org.quartz.JobDataMap;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;
import org.quartz.Trigger;
import org.quartz.TriggerKey;

import static dev.quartet.internal.store.QuartzTables.TRIGGERS;

/**
 * Ends the queued runs whose triggers are about to be deleted.
 */
public final class CancelledRuns {

	private final Blobs blobs;

	private final HistoryRepository history;

	private final Notifier notifier;

	private final DatabaseClock clock;

	public CancelledRuns(Blobs blobs, HistoryRepository history, Notifier notifier, DatabaseClock clock) {
		this.blobs = blobs;
		this.history = history;
		this.notifier = notifier;
		this.clock = clock;
	}

	/** Writes their history and releases their keys. A run in ERROR has had both. */
	void record(Session session, List<LockedTrigger> locked) throws SQLException, JobPersistenceException {
		List<TriggerKey> queued = locked.stream()
			.filter((row) -> QueuedRun.isRun(row.key()) && row.next() != null && !row.is(Trigger.TriggerState.ERROR))
			.map(LockedTrigger::key)
			.toList();
		List<HistoryEntry> entries = new ArrayList<>();
		List<RunKeyRepository.RunKey> keys = new ArrayList<>();
		for (Stored run : TRIGGERS.rows(session, queued)
			.lockIfInSnapshot(Lock.UPDATE)
			.expected()
			.select("t.trigger_name, t.job_group, t.job_name, t.next_fire_time, t.job_data", Stored::read)) {
			try {
				JobDataMap data = blobs.decodeData(run.data());
				entries.add(HistoryEntry.cancelled(run.with(data), clock.now()));
				if (data.get(RunData.UNIQUE_KEY) instanceof String key) {
					keys.add(new RunKeyRepository.RunKey(run.job().getName(), key, run.id()));
				}
			}
			catch (JobPersistenceException | RuntimeException unreadable) {
				entries.add(HistoryEntry.cancelled(run.with(new JobDataMap()), clock.now()));
				RunKeyRepository.releaseUnknown(session, run.job(), run.id());
			}
		}
		RunKeyRepository.release(session, keys);
		history.record(session, entries);
		notifier.announce(session, entries.isEmpty() ? Notification.NONE : Notification.FINISHES);
	}

	@SuppressWarnings("ArrayRecordComponent")
	private record Stored(String id, JobKey job, long dueAt, byte @Nullable [] data) {

		static Stored read(ResultSet row) throws SQLException {
			return new Stored(row.getString("trigger_name"), Keys.job(row), row.getLong("next_fire_time"),
					row.getBytes("job_data"));
		}

		QueuedRun with(JobDataMap decoded) {
			return new QueuedRun(id, job, dueAt, Trigger.DEFAULT_PRIORITY, decoded);
		}

	}

}
