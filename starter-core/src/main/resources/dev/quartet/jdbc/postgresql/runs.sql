-- name: insert-runs
-- One statement, so that it is atomic without a transaction. Stores nothing if the job does not exist.
WITH job AS (
    SELECT FROM QRTZ_JOB_DETAILS WHERE sched_name = :sched AND job_group = :jobGroup AND job_name = :jobName FOR KEY SHARE
), paused_job AS (
    SELECT FROM QRTZ_PAUSED_JOBS WHERE sched_name = :sched AND job_group = :jobGroup AND job_name IN (:jobName, '')
    FOR KEY SHARE
), paused_group AS (
    SELECT FROM QRTZ_PAUSED_TRIGGER_GRPS
    WHERE sched_name = :sched AND trigger_group IN ('QUARTET_RUNS', '_$_ALL_GROUPS_PAUSED_$_') FOR KEY SHARE
), stored AS (
    INSERT INTO QRTZ_TRIGGERS (sched_name, trigger_group, trigger_name, job_group, job_name, next_fire_time, prev_fire_time,
                               priority, trigger_state, trigger_type, start_time, end_time, misfire_instr, job_data)
    SELECT :sched, 'QUARTET_RUNS', r.id, :jobGroup, :jobName, r.due, -1, r.priority,
           CASE WHEN EXISTS (SELECT FROM paused_job) OR EXISTS (SELECT FROM paused_group) THEN 'PAUSED' ELSE :state END,
           'SIMPLE', r.due, 0, -1, r.data
    FROM job, unnest(:id::text[], :due::bigint[], :priority::bigint[], :data::bytea[]) r (id, due, priority, data)
    RETURNING trigger_name
)
INSERT INTO QRTZ_SIMPLE_TRIGGERS (sched_name, trigger_group, trigger_name, repeat_count, repeat_interval, times_triggered)
SELECT :sched, 'QUARTET_RUNS', trigger_name, 0, 0, 0 FROM stored

-- name: insert-run-key
INSERT INTO QRTZ_RUN_KEYS (sched_name, job_name, unique_key, run_id) VALUES (:sched, :job, :key, :run::uuid)
ON CONFLICT DO NOTHING

-- name: run-of-key
SELECT run_id FROM QRTZ_RUN_KEYS WHERE sched_name = :sched AND job_name = :job AND unique_key = :key

-- name: delete-run-key
DELETE FROM QRTZ_RUN_KEYS WHERE sched_name = :sched AND job_name = :job AND unique_key = :key AND run_id = :run::uuid

-- name: delete-keys-of-run
DELETE FROM QRTZ_RUN_KEYS WHERE sched_name = :sched AND job_name = :job AND run_id = :run::uuid

-- name: running-run
SELECT f.*, n.percent, n.message FROM QRTZ_FIRED_TRIGGERS f LEFT JOIN QRTZ_RUN_NOTES n ON n.entry_id = f.entry_id
WHERE f.sched_name = :sched AND f.entry_id LIKE :run || '/%'

-- name: request-cancel
INSERT INTO QRTZ_RUN_NOTES (entry_id, sched_name, is_cancelled)
SELECT entry_id, sched_name, true FROM QRTZ_FIRED_TRIGGERS WHERE sched_name = :sched AND entry_id LIKE :run || '/%'
FOR KEY SHARE
ON CONFLICT (entry_id) DO UPDATE SET is_cancelled = true

-- name: cancelled-firings
SELECT entry_id FROM QRTZ_RUN_NOTES WHERE sched_name = :sched AND is_cancelled

-- name: store-progress
INSERT INTO QRTZ_RUN_NOTES (entry_id, sched_name, percent, message)
SELECT p.id, :sched, p.percent, p.message
FROM unnest(:id::text[], :percent::bigint[], :message::text[]) p (id, percent, message), LATERAL (
    SELECT FROM QRTZ_FIRED_TRIGGERS WHERE sched_name = :sched AND entry_id = p.id FOR UPDATE SKIP LOCKED) f
ON CONFLICT (entry_id) DO UPDATE SET percent = excluded.percent, message = excluded.message

-- name: insert-history
INSERT INTO QRTZ_HISTORY (sched_name, run_id, attempt, is_last, job_group, job_name, trigger_group, trigger_name,
                          instance_name, scheduled_at, started_at, ended_at, outcome, error, result, job_data)
SELECT :sched, * FROM unnest(:run::text[]::uuid[], :attempt::bigint[], :last::bool[], :jobGroup::text[], :jobName::text[],
                             :group::text[], :name::text[], :node::text[], :scheduled::bigint[], :started::bigint[],
                             :ended::bigint[], :outcome::text[], :error::text[], :result::text[], :data::bytea[])

-- name: history-columns
run_id, attempt, is_last, job_group, job_name, trigger_group, trigger_name, instance_name, scheduled_at, started_at,
ended_at, outcome, error, CASE WHEN octet_length(result) > 4096 THEN '' ELSE result END AS result

-- name: attempts
SELECT {history-columns} FROM QRTZ_HISTORY WHERE run_id = :run::uuid AND sched_name || '' = :sched
ORDER BY attempt, ended_at

-- name: last-attempts
SELECT {history-columns} FROM QRTZ_HISTORY WHERE run_id = ANY (:runs::text[]::uuid[]) AND is_last

-- name: reopen-run
UPDATE QRTZ_HISTORY SET is_last = false
WHERE run_id = :run::uuid AND sched_name || '' = :sched AND is_last AND outcome <> 'SUCCEEDED'
RETURNING {history-columns}, job_data

-- name: prune-history
DELETE FROM QRTZ_HISTORY WHERE ctid = ANY (ARRAY(
    SELECT ctid FROM QRTZ_HISTORY WHERE outcome = :outcome AND sched_name = :sched AND ended_at < :before
    ORDER BY ended_at LIMIT :limit FOR UPDATE SKIP LOCKED))

-- name: result
SELECT result FROM QRTZ_HISTORY WHERE run_id = :run::uuid AND outcome = 'SUCCEEDED' AND result IS NOT NULL

-- name: is-unicode
SELECT count(*) WHERE current_setting('server_encoding') IN ('UTF8', 'SQL_ASCII')

-- name: stored-runs
SELECT t.* FROM unnest(:runs::text[]) k (id), LATERAL (
  SELECT trigger_name FROM QRTZ_TRIGGERS WHERE sched_name = :sched AND trigger_group = 'QUARTET_RUNS' AND trigger_name = k.id OFFSET 0) t
