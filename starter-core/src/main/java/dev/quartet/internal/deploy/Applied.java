package dev.quartet.internal.deploy;

import java.sql.ResultSet;
import java.sql.SQLException;

import org.jspecify.annotations.Nullable;

/**
 * A row of {@code DECLARATIONS}.
 *
 * @param item what was declared
 * @param version the version that was last applied
 * @param data a job's data as it was declared
 * @param orphanedAt since when no live node declares it
 * @param next an orphaned trigger's next time
 */
@SuppressWarnings("ArrayRecordComponent")
record Applied(Item item, Version version, byte @Nullable [] data, @Nullable Long orphanedAt, @Nullable Long next) {

	static Applied read(ResultSet row) throws SQLException {
		Version version = new Version(row.getString("fingerprint"), row.getLong("declared_at"),
				row.getObject("start_time", Long.class), row.getObject("end_time", Long.class));
		return new Applied(Item.read(row), version, row.getBytes("job_data"), row.getObject("orphaned_at", Long.class),
				row.getObject("next_fire_time", Long.class));
	}

}
