package dev.quartet.internal.store;

import java.sql.SQLException;
import java.util.List;
import java.util.Map;

import dev.quartet.internal.jdbc.RowBatch;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.jdbc.Table;
import org.quartz.TriggerKey;
import org.quartz.impl.jdbcjobstore.Constants;

/**
 * Writes the four tables that hold what depends on a trigger's type.
 */
public final class TriggerDetailRepository {

	private static final Table<TriggerKey> SIMPLE = Table.byTrigger("QRTZ_SIMPLE_TRIGGERS");

	private static final Table<TriggerKey> CRON = Table.byTrigger("QRTZ_CRON_TRIGGERS");

	private static final Table<TriggerKey> PROPERTIES = Table.byTrigger("QRTZ_SIMPROP_TRIGGERS");

	private static final Table<TriggerKey> BLOB = Table.byTrigger("QRTZ_BLOB_TRIGGERS");

	private static final Map<String, Table<TriggerKey>> BY_TYPE = Map.of(Constants.TTYPE_SIMPLE, SIMPLE,
			Constants.TTYPE_CRON, CRON, Constants.TTYPE_CAL_INT, PROPERTIES, Constants.TTYPE_DAILY_TIME_INT, PROPERTIES,
			Constants.TTYPE_BLOB, BLOB);

	private TriggerDetailRepository() {
	}

	/** Inserts or replaces detail rows, with one statement for each table. */
	public static void store(Session session, Map<TriggerKey, TriggerDetails> all) throws SQLException {
		if (all.isEmpty()) {
			return;
		}
		batch(session, SIMPLE, TriggerDetails.Simple.class, all)
			.number("repeat_count", (row) -> row.getValue().repeatCount())
			.number("repeat_interval", (row) -> row.getValue().interval())
			.number("times_triggered", (row) -> row.getValue().timesTriggered())
			.upsert();
		batch(session, CRON, TriggerDetails.CronExpression.class, all)
			.text("cron_expression", (row) -> row.getValue().text())
			.text("time_zone_id", (row) -> row.getValue().zone())
			.upsert();
		batch(session, PROPERTIES, TriggerDetails.Interval.class, all)
			.text("str_prop_1", (row) -> row.getValue().properties().getString1())
			.text("str_prop_2", (row) -> row.getValue().properties().getString2())
			.text("str_prop_3", (row) -> row.getValue().properties().getString3())
			.number("int_prop_1", (row) -> row.getValue().properties().getInt1())
			.number("int_prop_2", (row) -> row.getValue().properties().getInt2())
			.number("long_prop_1", (row) -> row.getValue().properties().getLong1())
			.constant("long_prop_2", 0L)
			.flag("bool_prop_1", (row) -> row.getValue().properties().isBoolean1())
			.flag("bool_prop_2", (row) -> row.getValue().properties().isBoolean2())
			.upsert();
		batch(session, BLOB, TriggerDetails.Custom.class, all).blob("blob_data", (row) -> row.getValue().bytes())
			.upsert();
	}

	static void delete(Session session, List<LockedTrigger> triggers) throws SQLException {
		for (Map.Entry<String, Table<TriggerKey>> table : BY_TYPE.entrySet()) {
			List<TriggerKey> keys = triggers.stream()
				.filter((row) -> row.type().equals(table.getKey()))
				.map(LockedTrigger::key)
				.toList();
			table.getValue().rows(session, keys).delete();
		}
	}

	private static <D extends TriggerDetails> RowBatch<TriggerKey, Map.Entry<TriggerKey, D>> batch(Session session,
			Table<TriggerKey> table, Class<D> kind, Map<TriggerKey, TriggerDetails> all) {
		List<Map.Entry<TriggerKey, D>> rows = all.entrySet()
			.stream()
			.filter((row) -> kind.isInstance(row.getValue()))
			.map((row) -> Map.entry(row.getKey(), kind.cast(row.getValue())))
			.toList();
		return table.batch(session, rows, Map.Entry::getKey);
	}

}
