package dev.quartet.internal.store;

import java.sql.SQLException;
import java.util.Map;

import dev.quartet.internal.jdbc.Blobs;
import dev.quartet.internal.jdbc.Session;
import org.quartz.TriggerKey;
import org.quartz.utils.Key;

/**
 * The statements on triggers that PostgreSQL does better in its own SQL.
 */
final class PostgresTriggerRepository extends TriggerRepository {

	/**
	 * OFFSET 0 keeps each subquery apart, so that it runs only for triggers of its type.
	 */
	static final String LATERAL_DETAIL_JOINS = """
			LEFT JOIN LATERAL (SELECT * FROM QRTZ_SIMPLE_TRIGGERS d WHERE t.trigger_type = 'SIMPLE'
			  AND (d.sched_name, d.trigger_group, d.trigger_name) = (t.sched_name, t.trigger_group, t.trigger_name) OFFSET 0) s ON true
			LEFT JOIN LATERAL (SELECT * FROM QRTZ_CRON_TRIGGERS d WHERE t.trigger_type = 'CRON'
			  AND (d.sched_name, d.trigger_group, d.trigger_name) = (t.sched_name, t.trigger_group, t.trigger_name) OFFSET 0) c ON true
			LEFT JOIN LATERAL (SELECT * FROM QRTZ_SIMPROP_TRIGGERS d WHERE t.trigger_type IN ('CAL_INT', 'DAILY_I')
			  AND (d.sched_name, d.trigger_group, d.trigger_name) = (t.sched_name, t.trigger_group, t.trigger_name) OFFSET 0) p ON true
			LEFT JOIN LATERAL (SELECT * FROM QRTZ_BLOB_TRIGGERS d WHERE t.trigger_type = 'BLOB'
			  AND (d.sched_name, d.trigger_group, d.trigger_name) = (t.sched_name, t.trigger_group, t.trigger_name) OFFSET 0) b ON true
			""";

	PostgresTriggerRepository(Blobs blobs) {
		super(blobs);
	}

	@Override
	public void deleteSpent(Session session, Map<TriggerKey, Long> firedAt) throws SQLException {
		if (firedAt.isEmpty()) {
			return;
		}
		session
			.sql("""
					WITH gone AS (
					  DELETE FROM QRTZ_TRIGGERS t
					  USING (SELECT k.fired, (SELECT ctid FROM QRTZ_TRIGGERS
					           WHERE sched_name = :sched AND trigger_group = k.grp AND trigger_name = k.name) AS address
					         FROM unnest(:group::text[], :name::text[], :fired::bigint[]) k (grp, name, fired) OFFSET 0) k
					  WHERE t.ctid = k.address AND t.trigger_state IN ('COMPLETE', 'EXECUTING') AND coalesce(t.next_fire_time, -1) = -1
					    AND coalesce(t.prev_fire_time, 0) = k.fired
					  RETURNING t.trigger_group, t.trigger_name, t.trigger_type
					), simple AS (
					  DELETE FROM QRTZ_SIMPLE_TRIGGERS WHERE ctid = ANY (ARRAY(
					    SELECT (SELECT ctid FROM QRTZ_SIMPLE_TRIGGERS
					      WHERE sched_name = :sched AND trigger_group = g.trigger_group AND trigger_name = g.trigger_name)
					    FROM gone g WHERE g.trigger_type = 'SIMPLE'))
					), cron AS (
					  DELETE FROM QRTZ_CRON_TRIGGERS WHERE ctid = ANY (ARRAY(
					    SELECT (SELECT ctid FROM QRTZ_CRON_TRIGGERS
					      WHERE sched_name = :sched AND trigger_group = g.trigger_group AND trigger_name = g.trigger_name)
					    FROM gone g WHERE g.trigger_type = 'CRON'))
					), props AS (
					  DELETE FROM QRTZ_SIMPROP_TRIGGERS WHERE ctid = ANY (ARRAY(
					    SELECT (SELECT ctid FROM QRTZ_SIMPROP_TRIGGERS
					      WHERE sched_name = :sched AND trigger_group = g.trigger_group AND trigger_name = g.trigger_name)
					    FROM gone g WHERE g.trigger_type IN ('CAL_INT', 'DAILY_I')))
					)
					DELETE FROM QRTZ_BLOB_TRIGGERS WHERE ctid = ANY (ARRAY(
					  SELECT (SELECT ctid FROM QRTZ_BLOB_TRIGGERS
					    WHERE sched_name = :sched AND trigger_group = g.trigger_group AND trigger_name = g.trigger_name)
					  FROM gone g WHERE g.trigger_type = 'BLOB'))""")
			.texts("group", firedAt.keySet(), Key::getGroup)
			.texts("name", firedAt.keySet(), Key::getName)
			.numbers("fired", firedAt.values(), (time) -> time)
			.update();
	}

	@Override
	String detailJoins() {
		return LATERAL_DETAIL_JOINS;
	}

}
