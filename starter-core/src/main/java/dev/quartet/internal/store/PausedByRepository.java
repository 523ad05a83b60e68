package dev.quartet.internal.store;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Set;

import dev.quartet.internal.jdbc.RowReader;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.jdbc.Table;
import org.jspecify.annotations.Nullable;
import org.quartz.JobKey;
import org.quartz.utils.Key;

/**
 * Remembers who paused a job or trigger in the dashboard. A name is dropped whenever its
 * job or trigger goes from active to paused, so it never outlasts its own pause.
 */
public final class PausedByRepository {

	private static final Table<List<String>> PAUSED_BY = Table.of("QRTZ_PAUSED_BY", List.of("item_group", "item_name"),
			(same) -> same, PausedByRepository::readKey);

	private PausedByRepository() {
	}

	public static void store(Session session, Key<?> paused, String actor) throws SQLException {
		PAUSED_BY.batch(session, List.of(actor), (same) -> keyOf(paused)).text("actor", (same) -> same).upsert();
	}

	public static @Nullable String find(Session session, Key<?> paused) throws SQLException {
		return PAUSED_BY.row(session, keyOf(paused))
			.select("t.actor", RowReader.TEXT)
			.stream()
			.findFirst()
			.orElse(null);
	}

	/** A pause may cover a million triggers, and the names are few, so they are read. */
	static void forget(Session session, Collection<? extends Key<?>> keys) throws SQLException {
		if (!keys.isEmpty()) {
			Set<List<String>> named = Set
				.copyOf(session.sql("SELECT item_group, item_name FROM QRTZ_PAUSED_BY WHERE sched_name = :sched")
					.listLatest(PausedByRepository::readKey));
			PAUSED_BY.rows(session, keys.stream().map(PausedByRepository::keyOf).filter(named::contains).toList())
				.delete();
		}
	}

	private static List<String> keyOf(Key<?> key) {
		return List.of(((key instanceof JobKey) ? "job:" : "trigger:") + key.getGroup(), key.getName());
	}

	private static List<String> readKey(ResultSet row) throws SQLException {
		return List.of(row.getString("item_group"), row.getString("item_name"));
	}

}
