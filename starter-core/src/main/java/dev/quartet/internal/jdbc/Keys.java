package dev.quartet.internal.jdbc;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;

import org.quartz.JobKey;
import org.quartz.TriggerKey;
import org.quartz.utils.Key;

/**
 * Reads and orders Quartz's keys.
 */
public final class Keys {

	public static final Comparator<Key<?>> LOCK_ORDER = Comparator.<Key<?>, String>comparing(Key::getGroup)
		.thenComparing(Key::getName);

	private Keys() {
	}

	public static JobKey job(ResultSet row) throws SQLException {
		return new JobKey(row.getString("job_name"), row.getString("job_group"));
	}

	public static TriggerKey trigger(ResultSet row) throws SQLException {
		return new TriggerKey(row.getString("trigger_name"), row.getString("trigger_group"));
	}

	/**
	 * Returns each key once, in the order in which every transaction locks their rows.
	 */
	public static <K extends Key<?>> List<K> inLockOrder(Collection<K> keys) {
		return keys.stream().distinct().sorted(LOCK_ORDER).toList();
	}

}
