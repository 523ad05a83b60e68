-- name: trigger-columns
t.trigger_group, t.trigger_name, t.description, t.next_fire_time, t.prev_fire_time, t.priority, t.trigger_state,
t.trigger_type, t.start_time, t.end_time, t.calendar_name, t.misfire_instr, t.job_data,
s.repeat_count, s.repeat_interval, s.times_triggered, c.cron_expression, c.time_zone_id,
p.str_prop_1, p.str_prop_2, p.str_prop_3, p.int_prop_1, p.int_prop_2, p.long_prop_1, p.long_prop_2, p.dec_prop_1, p.dec_prop_2,
p.bool_prop_1, p.bool_prop_2, b.blob_data

-- name: trigger-details
-- For a trigger of another type the key is null, so the table is neither searched nor locked.
LEFT JOIN QRTZ_SIMPLE_TRIGGERS s {by-key} ON s.sched_name = t.sched_name AND s.trigger_group = t.trigger_group
    AND s.trigger_name = CASE WHEN t.trigger_type = 'SIMPLE' THEN t.trigger_name END
LEFT JOIN QRTZ_CRON_TRIGGERS c {by-key} ON c.sched_name = t.sched_name AND c.trigger_group = t.trigger_group
    AND c.trigger_name = CASE WHEN t.trigger_type = 'CRON' THEN t.trigger_name END
LEFT JOIN QRTZ_SIMPROP_TRIGGERS p {by-key} ON p.sched_name = t.sched_name AND p.trigger_group = t.trigger_group
    AND p.trigger_name = CASE WHEN t.trigger_type IN ('CAL_INT', 'DAILY_I') THEN t.trigger_name END
LEFT JOIN QRTZ_BLOB_TRIGGERS b {by-key} ON b.sched_name = t.sched_name AND b.trigger_group = t.trigger_group
    AND b.trigger_name = CASE WHEN t.trigger_type = 'BLOB' THEN t.trigger_name END

-- name: find-triggers
SELECT t.trigger_group, t.trigger_name FROM {keys} QRTZ_TRIGGERS t {by-key} WHERE {given-trigger}

-- name: only-existing-triggers
--> if snapshot
--> latest
--> keep group name
{find-triggers}

-- name: read-triggers
SELECT t.job_group, t.job_name, {trigger-columns} FROM {keys} QRTZ_TRIGGERS t {by-key} {trigger-details} WHERE {given-trigger}

-- name: triggers
--> unless snapshot
--> result
{read-triggers};
{only-existing-triggers};
{reread-triggers}

-- name: trigger-state
SELECT t.trigger_state, t.job_group, t.job_name, {is-job-running} AS is_blocked
FROM QRTZ_TRIGGERS t WHERE sched_name = :sched AND trigger_group = :group AND trigger_name = :name

-- name: trigger-keys
--> latest
--> rows group name
SELECT trigger_group, trigger_name FROM QRTZ_TRIGGERS WHERE sched_name = :sched AND trigger_group IN ([[:groups]])

-- name: trigger-keys-of-jobs
--> latest
--> rows group name
SELECT j.trigger_group, j.trigger_name FROM {keys} QRTZ_TRIGGERS j {by-job} WHERE {given-job}

-- name: trigger-keys-of-calendar
--> unless snapshot
--> result
SELECT trigger_group, trigger_name FROM QRTZ_TRIGGERS WHERE sched_name = :sched AND calendar_name = :name;
--> if snapshot
--> latest
--> rows group trigger
SELECT trigger_group, trigger_name FROM QRTZ_TRIGGERS WHERE sched_name = :sched AND calendar_name = :name;
--> if snapshot
--> result
SELECT trigger_group, trigger_name FROM QRTZ_TRIGGERS {by-key}
WHERE sched_name = :sched AND trigger_group = :group AND trigger_name = :trigger AND calendar_name = :name FOR UPDATE

-- name: jobs-of-triggers
--> latest
--> rows group name
SELECT DISTINCT t.job_group, t.job_name FROM {keys} QRTZ_TRIGGERS t {by-key} WHERE {given-trigger}

-- name: trigger-groups
--> latest
--> rows group
SELECT DISTINCT trigger_group FROM QRTZ_TRIGGERS WHERE sched_name = :sched

-- name: lock-triggers
{only-existing-triggers};
SELECT t.trigger_group, t.trigger_name, t.job_group, t.job_name, t.trigger_state, t.trigger_type, t.next_fire_time
FROM {keys} QRTZ_TRIGGERS t {by-key} WHERE {given-trigger} FOR UPDATE

-- name: insert-triggers
--> rows group name
{find-triggers};
--> if snapshot
--> rows group name
{find-triggers} FOR UPDATE;
--> others group name
--> new
INSERT INTO QRTZ_TRIGGERS (sched_name, trigger_group, trigger_name, job_group, job_name, description, next_fire_time,
                           prev_fire_time, priority, trigger_state, trigger_type, start_time, end_time, calendar_name,
                           misfire_instr, job_data)
VALUES [[(:sched, :group, :name, :jobGroup, :jobName, :description, :next, :previous, :priority, :state, :type, :start, :end,
          :calendar, :misfire, :data)]];
{find-triggers}

-- name: store-simple-details
{replace} QRTZ_SIMPLE_TRIGGERS (sched_name, trigger_group, trigger_name, repeat_count, repeat_interval, times_triggered)
VALUES [[(:sched, :group, :name, :count, :interval, :times)]]

-- name: store-cron-details
{replace} QRTZ_CRON_TRIGGERS (sched_name, trigger_group, trigger_name, cron_expression, time_zone_id)
VALUES [[(:sched, :group, :name, :expression, :zone)]]

-- name: store-interval-details
{replace} QRTZ_SIMPROP_TRIGGERS (sched_name, long_prop_2, bool_prop_1, bool_prop_2, trigger_group, trigger_name,
                                 str_prop_1, str_prop_2, str_prop_3, int_prop_1, int_prop_2, long_prop_1)
VALUES [[(:sched, 0, :bool1, :bool2, :group, :name, :text1, :text2, :text3, :int1, :int2, :long1)]]

-- name: store-blob-details
{replace} QRTZ_BLOB_TRIGGERS (sched_name, trigger_group, trigger_name, blob_data) VALUES [[(:sched, :group, :name, :blob)]]

-- name: of-given-key
WHERE sched_name = :sched AND trigger_group = :group AND trigger_name = :name

-- name: delete-old-details
DELETE FROM QRTZ_SIMPLE_TRIGGERS {of-given-key} AND :type = 'SIMPLE';
DELETE FROM QRTZ_CRON_TRIGGERS {of-given-key} AND :type = 'CRON';
DELETE FROM QRTZ_SIMPROP_TRIGGERS {of-given-key} AND :type IN ('CAL_INT', 'DAILY_I');
DELETE FROM QRTZ_BLOB_TRIGGERS {of-given-key} AND :type = 'BLOB'

-- name: delete-locked-triggers
-- Given a constant for t.trigger_group, MySQL would look up that key instead, and lock a gap.
--> result
SELECT t.trigger_name, t.job_group, t.job_name, t.next_fire_time, t.job_data FROM {keys} QRTZ_TRIGGERS t {by-key}
WHERE {given-trigger} AND {given-group} = 'QUARTET_RUNS' AND t.next_fire_time IS NOT NULL AND t.trigger_state <> 'ERROR'
FOR UPDATE;
{delete-triggers}

-- name: delete-spent-triggers
--> keep group name fired
SELECT t.trigger_group, t.trigger_name, coalesce(t.prev_fire_time, 0) FROM {keys} QRTZ_TRIGGERS t {by-key}
WHERE {given-trigger} AND {is-spent} FOR UPDATE;
{delete-triggers}
