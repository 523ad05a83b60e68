package dev.quartet.internal.manual;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;

import org.jspecify.annotations.Nullable;

import org.springframework.aop.support.AopUtils;

/**
 * A connection that commits each call of an application's transaction at once, and rolls
 * back by restoring the changed rows. So a test can run what its open transaction has
 * scheduled, and no job waits for that transaction's locks in the store.
 * <p>
 * Only such calls use savepoints, and each releases its own when it succeeds.
 */
public final class UndoLog implements InvocationHandler {

	/** H2 fires a trigger on the thread that has just prepared the statement. */
	private static final ThreadLocal<@Nullable UndoLog> LAST_USED = new ThreadLocal<>();

	/** Others may have given triggers to a job whose creation is taken back. */
	private static final String DELETE_JOBLESS_TRIGGERS = """
			DELETE FROM QRTZ_TRIGGERS t WHERE NOT EXISTS (SELECT 1 FROM QRTZ_JOB_DETAILS j
			  WHERE j.sched_name = t.sched_name AND j.job_group = t.job_group AND j.job_name = t.job_name)""";

	private final Connection connection;

	private final Map<String, StoreTable> tables;

	private final List<Change> changes = new ArrayList<>();

	/** How many of the changes the database has committed. */
	private int committed;

	UndoLog(Connection connection, Map<String, StoreTable> tables) {
		this.connection = connection;
		this.tables = tables;
	}

	public static void record(String table, @Nullable Object @Nullable [] before, @Nullable Object @Nullable [] after) {
		UndoLog log = LAST_USED.get();
		if (log != null) {
			log.changes.add(new Change(Objects.requireNonNull(log.tables.get(table)), before, after));
		}
	}

	@Override
	public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] arguments) throws Throwable {
		LAST_USED.remove();
		switch (method.getName()) {
			case "setSavepoint" -> {
				return new Mark(changes.size());
			}
			case "releaseSavepoint" -> commit();
			case "commit" -> {
				changes.clear();
				commit();
			}
			case "rollback" -> rollBackTo((arguments != null) ? ((Mark) arguments[0]).changes() : 0);
			default -> {
				if (method.getName().equals("prepareStatement")) {
					LAST_USED.set(this);
				}
				return AopUtils.invokeJoinpointUsingReflection(connection, method,
						Objects.requireNonNullElse(arguments, new Object[0]));
			}
		}
		return null;
	}

	private void commit() throws SQLException {
		connection.commit();
		committed = changes.size();
	}

	private void rollBackTo(int mark) throws SQLException {
		connection.rollback();
		changes.subList(committed, changes.size()).clear();
		if (changes.size() > mark) {
			while (changes.size() > mark) {
				Change change = changes.remove(changes.size() - 1);
				change.table().undo(connection, change.before(), change.after());
			}
			StoreTable.update(connection, DELETE_JOBLESS_TRIGGERS, List.of());
			commit();
		}
	}

	@SuppressWarnings("ArrayRecordComponent")
	private record Change(StoreTable table, @Nullable Object @Nullable [] before, @Nullable Object @Nullable [] after) {

	}

	private record Mark(int changes) implements Savepoint {

		@Override
		public int getSavepointId() {
			return changes;
		}

		@Override
		public String getSavepointName() throws SQLException {
			throw new SQLException("The savepoint has no name");
		}

	}

}
