package dev.quartet.internal.manual;

import java.sql.Connection;

import org.h2.api.Trigger;
import org.jspecify.annotations.Nullable;

/**
 * The database trigger that reports each changed row. Only the class loader in
 * {@link ManualDatabase} can load it, because H2 is not on the class path.
 */
public final class RowListener implements Trigger {

	private String table = "";

	@Override
	public void init(Connection connection, String schema, String trigger, String table, boolean before, int type) {
		this.table = table;
	}

	@Override
	public void fire(Connection connection, @Nullable Object @Nullable [] before, @Nullable Object @Nullable [] after) {
		UndoLog.record(table, before, after);
	}

}
