-- name: trigger-columns
t.trigger_group, t.trigger_name, t.description, t.next_fire_time, t.prev_fire_time, t.priority, t.trigger_state,
t.trigger_type, t.start_time, t.end_time, t.calendar_name, t.misfire_instr, t.job_data, simple.*, cron.*, props.*, blob.*

-- name: trigger-details
-- OFFSET 0 keeps each subquery apart, so that it runs only for triggers of its type.
LEFT JOIN LATERAL (
    SELECT repeat_count, repeat_interval, times_triggered FROM QRTZ_SIMPLE_TRIGGERS d
    WHERE t.trigger_type = 'SIMPLE'
      AND (d.sched_name, d.trigger_group, d.trigger_name) = (t.sched_name, t.trigger_group, t.trigger_name) OFFSET 0
) simple ON true
LEFT JOIN LATERAL (
    SELECT cron_expression, time_zone_id FROM QRTZ_CRON_TRIGGERS d
    WHERE t.trigger_type = 'CRON'
      AND (d.sched_name, d.trigger_group, d.trigger_name) = (t.sched_name, t.trigger_group, t.trigger_name) OFFSET 0
) cron ON true
LEFT JOIN LATERAL (
    SELECT str_prop_1, str_prop_2, str_prop_3, int_prop_1, int_prop_2, long_prop_1, long_prop_2, dec_prop_1, dec_prop_2,
           bool_prop_1, bool_prop_2 FROM QRTZ_SIMPROP_TRIGGERS d
    WHERE t.trigger_type IN ('CAL_INT', 'DAILY_I')
      AND (d.sched_name, d.trigger_group, d.trigger_name) = (t.sched_name, t.trigger_group, t.trigger_name) OFFSET 0
) props ON true
LEFT JOIN LATERAL (
    SELECT blob_data FROM QRTZ_BLOB_TRIGGERS d
    WHERE t.trigger_type = 'BLOB'
      AND (d.sched_name, d.trigger_group, d.trigger_name) = (t.sched_name, t.trigger_group, t.trigger_name) OFFSET 0
) blob ON true

-- name: triggers
SELECT t.job_group, t.job_name, {trigger-columns}
FROM unnest(:group::text[], :name::text[]) k (grp, name)
CROSS JOIN LATERAL (
    SELECT * FROM QRTZ_TRIGGERS WHERE sched_name = :sched AND trigger_group = k.grp AND trigger_name = k.name OFFSET 0) t
{trigger-details}

-- name: trigger-state
SELECT t.trigger_state, t.job_group, t.job_name, EXISTS (
    SELECT FROM QRTZ_FIRED_TRIGGERS f
    WHERE f.is_nonconcurrent AND f.sched_name = :sched AND f.job_group = t.job_group AND f.job_name = t.job_name
) AS is_blocked
FROM QRTZ_TRIGGERS t WHERE sched_name = :sched AND trigger_group = :group AND trigger_name = :name

-- name: trigger-keys
SELECT trigger_group, trigger_name FROM QRTZ_TRIGGERS
WHERE sched_name = :sched AND trigger_group = ANY (:groups::text[])

-- name: trigger-keys-of-jobs
SELECT t.* FROM unnest(:group::text[], :name::text[]) k (grp, name), LATERAL (
    SELECT trigger_group, trigger_name FROM QRTZ_TRIGGERS
    WHERE sched_name = :sched AND job_group = k.grp AND job_name = k.name OFFSET 0) t

-- name: trigger-keys-of-calendar
SELECT trigger_group, trigger_name FROM QRTZ_TRIGGERS WHERE sched_name = :sched AND calendar_name = :name

-- name: jobs-of-triggers
SELECT DISTINCT t.* FROM unnest(:group::text[], :name::text[]) k (grp, name), LATERAL (
    SELECT job_group, job_name FROM QRTZ_TRIGGERS
    WHERE sched_name = :sched AND trigger_group = k.grp AND trigger_name = k.name OFFSET 0) t

-- name: trigger-groups
SELECT DISTINCT trigger_group FROM QRTZ_TRIGGERS WHERE sched_name = :sched

-- name: count-triggers
SELECT count(*) FROM QRTZ_TRIGGERS WHERE sched_name = :sched

-- name: lock-triggers
SELECT t.* FROM unnest(:group::text[], :name::text[]) k (grp, name), LATERAL (
    SELECT trigger_group, trigger_name, job_group, job_name, trigger_state, trigger_type, next_fire_time
    FROM QRTZ_TRIGGERS WHERE sched_name = :sched AND trigger_group = k.grp AND trigger_name = k.name FOR UPDATE) t

-- name: insert-triggers
INSERT INTO QRTZ_TRIGGERS (sched_name, trigger_group, trigger_name, job_group, job_name, description, next_fire_time,
                           prev_fire_time, priority, trigger_state, trigger_type, start_time, end_time, calendar_name,
                           misfire_instr, job_data)
SELECT :sched, * FROM unnest(:group::text[], :name::text[], :jobGroup::text[], :jobName::text[], :description::text[],
                             :next::bigint[], :previous::bigint[], :priority::bigint[], :state::text[], :type::text[],
                             :start::bigint[], :end::bigint[], :calendar::text[], :misfire::bigint[], :data::bytea[])
ON CONFLICT DO NOTHING
RETURNING trigger_group, trigger_name

-- name: update-trigger
UPDATE QRTZ_TRIGGERS
SET job_group = :jobGroup, job_name = :jobName, description = :description, next_fire_time = :next,
    prev_fire_time = :previous, priority = :priority, trigger_state = :state, trigger_type = :type, start_time = :start,
    end_time = :end, calendar_name = :calendar, misfire_instr = :misfire, job_data = :data
WHERE sched_name = :sched AND trigger_group = :group AND trigger_name = :name

-- name: set-trigger-state
UPDATE QRTZ_TRIGGERS SET trigger_state = :state
WHERE sched_name = :sched AND trigger_group = :group AND trigger_name = :name

-- name: set-next-fire-time
UPDATE QRTZ_TRIGGERS SET next_fire_time = :next
WHERE sched_name = :sched AND trigger_group = :group AND trigger_name = :name

-- name: store-simple-details
INSERT INTO QRTZ_SIMPLE_TRIGGERS (sched_name, trigger_group, trigger_name, repeat_count, repeat_interval, times_triggered)
SELECT :sched, * FROM unnest(:group::text[], :name::text[], :count::bigint[], :interval::bigint[], :times::bigint[])
ON CONFLICT (sched_name, trigger_group, trigger_name) DO UPDATE
SET repeat_count = excluded.repeat_count, repeat_interval = excluded.repeat_interval,
    times_triggered = excluded.times_triggered

-- name: store-cron-details
INSERT INTO QRTZ_CRON_TRIGGERS (sched_name, trigger_group, trigger_name, cron_expression, time_zone_id)
SELECT :sched, * FROM unnest(:group::text[], :name::text[], :expression::text[], :zone::text[])
ON CONFLICT (sched_name, trigger_group, trigger_name) DO UPDATE
SET cron_expression = excluded.cron_expression, time_zone_id = excluded.time_zone_id

-- name: store-interval-details
INSERT INTO QRTZ_SIMPROP_TRIGGERS (sched_name, long_prop_2, bool_prop_1, bool_prop_2, trigger_group, trigger_name,
                                   str_prop_1, str_prop_2, str_prop_3, int_prop_1, int_prop_2, long_prop_1)
SELECT :sched, 0, * FROM unnest(:bool1::bool[], :bool2::bool[], :group::text[], :name::text[], :text1::text[],
                                :text2::text[], :text3::text[], :int1::bigint[], :int2::bigint[], :long1::bigint[])
ON CONFLICT (sched_name, trigger_group, trigger_name) DO UPDATE
SET str_prop_1 = excluded.str_prop_1, str_prop_2 = excluded.str_prop_2, str_prop_3 = excluded.str_prop_3,
    int_prop_1 = excluded.int_prop_1, int_prop_2 = excluded.int_prop_2, long_prop_1 = excluded.long_prop_1,
    bool_prop_1 = excluded.bool_prop_1, bool_prop_2 = excluded.bool_prop_2

-- name: store-blob-details
INSERT INTO QRTZ_BLOB_TRIGGERS (sched_name, trigger_group, trigger_name, blob_data)
SELECT :sched, * FROM unnest(:group::text[], :name::text[], :blob::bytea[])
ON CONFLICT (sched_name, trigger_group, trigger_name) DO UPDATE SET blob_data = excluded.blob_data

-- name: delete-details
-- Deletes the detail rows of the triggers in "gone".
simple AS (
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
), blob AS (
    DELETE FROM QRTZ_BLOB_TRIGGERS WHERE ctid = ANY (ARRAY(
        SELECT (SELECT ctid FROM QRTZ_BLOB_TRIGGERS
                WHERE sched_name = :sched AND trigger_group = g.trigger_group AND trigger_name = g.trigger_name)
        FROM gone g WHERE g.trigger_type = 'BLOB'))
)

-- name: delete-old-details
WITH gone AS (SELECT * FROM unnest(:group::text[], :name::text[], :type::text[]) g (trigger_group, trigger_name, trigger_type)),
{delete-details}
SELECT count(*) FROM gone

-- name: delete-locked-triggers
WITH gone AS (
    DELETE FROM QRTZ_TRIGGERS WHERE ctid = ANY (ARRAY(
        SELECT (SELECT ctid FROM QRTZ_TRIGGERS WHERE sched_name = :sched AND trigger_group = k.grp AND trigger_name = k.name)
        FROM unnest(:group::text[], :name::text[]) k (grp, name)))
    RETURNING *
), {delete-details}
SELECT trigger_name, job_group, job_name, next_fire_time, job_data FROM gone
WHERE trigger_group = 'QUARTET_RUNS' AND next_fire_time IS NOT NULL AND trigger_state <> 'ERROR'

-- name: delete-spent-triggers
-- A trigger that was scheduled anew during its last run is not spent.
WITH gone AS (
    DELETE FROM QRTZ_TRIGGERS t
    USING (SELECT k.fired, (SELECT ctid FROM QRTZ_TRIGGERS
                            WHERE sched_name = :sched AND trigger_group = k.grp AND trigger_name = k.name) AS tid
           FROM unnest(:group::text[], :name::text[], :fired::bigint[]) k (grp, name, fired) OFFSET 0) k
    WHERE t.ctid = k.tid AND {is-spent} AND coalesce(t.prev_fire_time, 0) = k.fired
    RETURNING t.trigger_group, t.trigger_name, t.trigger_type
), {delete-details}
SELECT count(*) FROM gone
