package dev.quartet.internal.cluster;

import java.sql.ResultSet;
import java.sql.SQLException;

import org.jspecify.annotations.Nullable;

/**
 * A node as the database lists it.
 *
 * @param token its membership; null for a node of stock Quartz
 * @param lastCheckIn when it last checked in
 * @param timeout the silence after which it may be evicted
 * @param threads how many jobs it runs at once
 * @param now when this was read
 */
public record Member(String id, @Nullable String token, long lastCheckIn, long timeout, int threads, long now) {

	/** Appended to the node of attempts left by an earlier membership with this id. */
	public static final String DISOWNED = " (gone)";

	static Member read(ResultSet row) throws SQLException {
		return new Member(row.getString("instance_name"), row.getString("token"), row.getLong("last_checkin_time"),
				row.getLong("timeout"), row.getInt("threads"), row.getLong("now"));
	}

	public long millisLeft() {
		return lastCheckIn + timeout - now;
	}

}
