package dev.quartet.internal.jdbc;

import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;

/**
 * Stands in for the shared locks that H2 lacks. Each row has 64 ids in
 * {@code SHARED_LOCKS}: a session that keeps the row takes one of them, and one that
 * deletes it takes all. An id that was inserted and deleted again stays locked until the
 * transaction ends.
 */
public final class H2SharedLocks {

	private H2SharedLocks() {
	}

	/** Takes the lock on H2, and does nothing elsewhere. */
	public static <K> void take(Session session, Table<K> table, K key, Lock lock) throws SQLException {
		if (session.database().isInMemory()) {
			session.database().localLocks.take(session, List.of(table.name(), table.values().apply(key)),
					lock != Lock.KEEP);
		}
		else if (session.dialect() == Dialect.H2) {
			String row = List.of(session.schedulerName(), table.name(), table.values().apply(key)).toString();
			long first = UUID.nameUUIDFromBytes(row.getBytes(StandardCharsets.UTF_8)).getLeastSignificantBits() & -64;
			session.sql((lock == Lock.KEEP)
					? "MERGE INTO QRTZ_SHARED_LOCKS VALUES (cast(:first AS bigint) + mod(session_id(), 64))"
					: "MERGE INTO QRTZ_SHARED_LOCKS SELECT cast(:first AS bigint) + slot FROM system_range(0, 63) r (slot)")
				.with("first", first)
				.update();
			session.sql("DELETE FROM QRTZ_SHARED_LOCKS WHERE id BETWEEN :first AND :last")
				.with("first", first)
				.with("last", first + 63)
				.update();
		}
	}

}
