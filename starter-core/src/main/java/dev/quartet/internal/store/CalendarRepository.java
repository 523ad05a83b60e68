package dev.quartet.internal.store;

import java.sql.SQLException;
import java.util.List;

import dev.quartet.internal.jdbc.Blobs;
import dev.quartet.internal.jdbc.Dialect;
import dev.quartet.internal.jdbc.KeyedRows;
import dev.quartet.internal.jdbc.Lock;
import dev.quartet.internal.jdbc.RowBatch;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.jdbc.Table;
import org.jspecify.annotations.Nullable;
import org.quartz.Calendar;
import org.quartz.JobPersistenceException;
import org.quartz.ObjectAlreadyExistsException;

/**
 * Stores, reads and locks calendars.
 */
public final class CalendarRepository {

	private static final Table<String> CALENDARS = Table.byText("QRTZ_CALENDARS", "calendar_name")
		.withKeepIndex("PRIMARY");

	private final Blobs blobs;

	public CalendarRepository(Blobs blobs) {
		this.blobs = blobs;
	}

	public @Nullable Calendar find(Session session, @Nullable String name)
			throws SQLException, JobPersistenceException {
		return (name != null) ? read(CALENDARS.row(session, name)) : null;
	}

	public List<String> names(Session session) throws SQLException {
		return session.sql("SELECT calendar_name FROM QRTZ_CALENDARS WHERE sched_name = :sched").strings();
	}

	/** Returns the calendar, which can't be deleted during the transaction. */
	@Nullable Calendar keep(Session session, String name) throws SQLException, JobPersistenceException {
		ColumnLimits.check("A calendar's name", name, ColumnLimits.NAME);
		return read(CALENDARS.row(session, name).lock(Lock.KEEP).expected());
	}

	/** Stores the calendar, and returns false if it can't have replaced another. */
	boolean store(Session session, String name, Calendar calendar, boolean replace)
			throws SQLException, JobPersistenceException {
		ColumnLimits.check("A calendar's name", name, ColumnLimits.NAME);
		byte[] bytes = blobs.encode(calendar);
		RowBatch<String, String> row = CALENDARS.batch(session, List.of(name), (same) -> same)
			.blob("calendar", (same) -> bytes);
		if (replace && session.dialect() == Dialect.MYSQL) {
			row.upsert();
			return true;
		}
		// A calendar that is deleted between the two steps is inserted in the next round.
		while (row.insertNew(replace ? Lock.UPDATE : Lock.KEEP).isEmpty()) {
			if (!replace) {
				throw new ObjectAlreadyExistsException("Calendar with name '" + name + "' already exists.");
			}
			if (!CALENDARS.row(session, name).lock(Lock.UPDATE).expected().keys().isEmpty()) {
				row.update();
				return true;
			}
		}
		return false;
	}

	/** Locks the calendar against any other use, and returns whether it exists. */
	boolean lock(Session session, String name) throws SQLException {
		return !CALENDARS.row(session, name).lock(Lock.DELETE).keys().isEmpty();
	}

	void delete(Session session, String locked) throws SQLException {
		CALENDARS.row(session, locked).delete();
	}

	private @Nullable Calendar read(KeyedRows<String> row) throws SQLException, JobPersistenceException {
		List<byte[]> found = row.select("t.calendar", (stored) -> stored.getBytes(1));
		return found.isEmpty() ? null : blobs.decode(found.get(0), Calendar.class);
	}

}
