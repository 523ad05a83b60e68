-- Living beside nodes of stock Quartz, and on tables from its script.

-- name: is-stock-node
NOT EXISTS (SELECT 1 FROM QRTZ_NODES n WHERE n.sched_name = s.sched_name AND n.instance_name = s.instance_name)

-- name: has-no-next-time
-- Quartet writes NULL and stock Quartz -1.
coalesce(t.next_fire_time, -1) = -1

-- name: stock-presence
-- A stock node makes this lock's row at its first check-in, and the row stays.
SELECT (SELECT count(*) FROM QRTZ_SCHEDULER_STATE s WHERE s.sched_name = :sched AND {is-stock-node}) AS stock_nodes
FROM QRTZ_LOCKS WHERE sched_name = :sched AND lock_name = 'STATE_ACCESS'

-- name: keep-stock-out
SELECT lock_name FROM QRTZ_LOCKS WHERE sched_name = :sched AND lock_name = 'STATE_ACCESS' FOR KEY SHARE

-- name: running-exclusive-jobs
SELECT DISTINCT job_group, job_name FROM QRTZ_FIRED_TRIGGERS WHERE is_nonconcurrent AND sched_name = :sched

-- name: is-job-running
EXISTS (
    SELECT 1 FROM QRTZ_FIRED_TRIGGERS f
    WHERE f.is_nonconcurrent AND f.sched_name = t.sched_name AND f.job_group = t.job_group AND f.job_name = t.job_name)

-- name: triggers-to-block
-- The function keeps the planner from reading every waiting trigger through the index of what is due.
SELECT trigger_group, trigger_name FROM QRTZ_TRIGGERS
WHERE sched_name = :sched AND job_group = :group AND job_name = :name AND lower(trigger_state) = 'waiting'
LIMIT :limit FOR UPDATE SKIP LOCKED

-- name: triggers-to-unblock
SELECT trigger_group, trigger_name FROM QRTZ_TRIGGERS t
WHERE sched_name = :sched AND trigger_state = 'BLOCKED' AND NOT {is-job-running}
LIMIT :limit FOR UPDATE SKIP LOCKED

-- name: own-triggers-in-error
SELECT trigger_group, trigger_name FROM QRTZ_TRIGGERS t
WHERE sched_name = :sched AND trigger_state = 'ERROR' AND NOT ({has-no-next-time})
  AND (trigger_group IN ('QUARTET_RUNS', 'QUARTET_SCHEDULES') OR EXISTS (
      SELECT 1 FROM QRTZ_JOB_DETAILS j
      WHERE j.sched_name = t.sched_name AND j.job_group = t.job_group AND j.job_name = t.job_name
        AND j.job_class_name = :class))

-- The rest runs on PostgreSQL only.

-- name: indexes
SELECT c.relname AS name, format('%I.%I', s.nspname, c.relname) AS qualified, i.indisvalid AS is_valid
FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid JOIN pg_namespace s ON s.oid = c.relnamespace
WHERE s.nspname = :schema AND c.relname = ANY (:names::name[])

-- name: recent-stock-nodes
-- Of any scheduler name, since all share the indexes.
SELECT count(*) FROM QRTZ_SCHEDULER_STATE s
WHERE s.last_checkin_time + s.checkin_interval > {now} - 600000 AND {is-stock-node}

-- name: lock-index-changes
-- This lock takes no snapshot, which a concurrent build would wait for, and it stops no reader or writer.
LOCK TABLE QRTZ_SCHEMA_VERSION IN SHARE UPDATE EXCLUSIVE MODE NOWAIT
