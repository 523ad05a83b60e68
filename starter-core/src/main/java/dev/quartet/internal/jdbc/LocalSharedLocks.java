package dev.quartet.internal.jdbc;

import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

import org.jspecify.annotations.Nullable;

/**
 * Shared locks for a {@link PrivateDatabase}, with no limit on the number of holders.
 * Each holder locks an id of its own in {@code SHARED_LOCKS}, and this class knows which
 * ids a newcomer has to wait for. H2 does the waiting, so it still finds deadlocks.
 */
final class LocalSharedLocks {

	private final Map<List<?>, Map<Holder, Long>> rows = new HashMap<>();

	private long lastId;

	void take(Session session, List<?> row, boolean exclusive) throws SQLException {
		Holder holder = new Holder(session, exclusive);
		long id = idFor(row, holder);
		lock(session, id);
		Long blocker;
		while ((blocker = tryAdd(row, holder, id)) != null) {
			lock(session, blocker);
			// Its transaction has ended, but may not have run its hooks yet.
			removeId(row, blocker);
		}
	}

	private synchronized long idFor(List<?> row, Holder holder) {
		Long held = rows.getOrDefault(row, Map.of()).get(holder);
		return (held != null) ? held : ++lastId;
	}

	/** Adds the holder, or returns the id of one that is in its way. */
	private synchronized @Nullable Long tryAdd(List<?> row, Holder holder, long id) {
		Map<Holder, Long> holders = rows.computeIfAbsent(row, (key) -> new HashMap<>());
		for (Map.Entry<Holder, Long> other : holders.entrySet()) {
			if (holder.conflictsWith(other.getKey())) {
				return other.getValue();
			}
		}
		if (holders.put(holder, id) == null) {
			holder.session().afterCommit(() -> removeId(row, id));
			holder.session().unlessCommitted(() -> removeId(row, id));
		}
		return null;
	}

	private synchronized void removeId(List<?> row, long id) {
		rows.computeIfPresent(row, (key, holders) -> {
			holders.values().remove(id);
			return holders.isEmpty() ? null : holders;
		});
	}

	/** An id that was inserted and deleted stays locked until the transaction ends. */
	private static void lock(Session session, long id) throws SQLException {
		session.sql("INSERT INTO QRTZ_SHARED_LOCKS VALUES (:id)").with("id", id).update();
		session.sql("DELETE FROM QRTZ_SHARED_LOCKS WHERE id = :id").with("id", id).update();
	}

	private record Holder(Session session, boolean exclusive) {

		boolean conflictsWith(Holder other) {
			return session != other.session && (exclusive || other.exclusive);
		}

	}

}
