-- Living beside nodes of stock Quartz, and on tables from its script.

-- name: is-stock-node
NOT EXISTS (SELECT 1 FROM QRTZ_NODES n WHERE n.sched_name = s.sched_name AND n.instance_name = s.instance_name)

-- name: has-no-next-time
-- Quartet writes NULL and stock Quartz -1.
coalesce(t.next_fire_time, -1) = -1

-- name: stock-nodes
(SELECT count(*) FROM QRTZ_SCHEDULER_STATE s WHERE s.sched_name = :sched AND {is-stock-node})

-- name: is-watched
-- Where stock Quartz has run, BLOCKED is no sign of a fault, and StockWatch frees it.
(t.trigger_state = 'BLOCKED' AND EXISTS (SELECT 1 FROM QRTZ_LOCKS WHERE sched_name = :sched AND lock_name = 'STATE_ACCESS'))

-- name: stock-presence
SELECT lock_name, {stock-nodes} AS stock_nodes FROM QRTZ_LOCKS WHERE sched_name = :sched

-- name: keep-stock-out
SELECT lock_name FROM QRTZ_LOCKS WHERE sched_name = :sched AND lock_name = 'STATE_ACCESS' FOR KEY SHARE

-- name: share-trigger-access
SELECT lock_name FROM QRTZ_LOCKS WHERE sched_name = :sched AND lock_name = 'TRIGGER_ACCESS' FOR KEY SHARE

-- name: insert-lock
INSERT INTO QRTZ_LOCKS (sched_name, lock_name) VALUES (:sched, :name) ON CONFLICT DO NOTHING

-- name: delete-lock
DELETE FROM QRTZ_LOCKS WHERE sched_name = :sched AND lock_name = :name

-- The other databases override these.
-- name: by-job
-- name: by-time
-- name: true
true

-- name: in-time-order
ORDER BY t.next_fire_time

-- name: running-exclusive-jobs
SELECT DISTINCT job_group, job_name FROM QRTZ_FIRED_TRIGGERS t
WHERE is_nonconcurrent = {true} AND sched_name = :sched AND {its-class} <> :class

-- name: its-class
(SELECT j.job_class_name FROM QRTZ_JOB_DETAILS j
 WHERE j.sched_name = t.sched_name AND j.job_group = t.job_group AND j.job_name = t.job_name)

-- name: is-job-running
EXISTS (
    SELECT 1 FROM QRTZ_FIRED_TRIGGERS f
    WHERE f.is_nonconcurrent AND f.sched_name = t.sched_name AND f.job_group = t.job_group AND f.job_name = t.job_name)

-- name: is-held
((j.job_class_name = :class AND :present) OR (j.job_class_name <> :class AND j.is_nonconcurrent = {true}))

-- name: jobs-to-hold
SELECT j.* FROM unnest(:group::text[], :name::text[]) k (grp, name), LATERAL (
    SELECT job_group, job_name FROM QRTZ_JOB_DETAILS j
    WHERE sched_name = :sched AND job_group = k.grp AND job_name = k.name AND {is-held} OFFSET 0) j

-- name: has-waiting-triggers
-- The function keeps the planner from reading every waiting trigger through the index of what is due.
(SELECT 1 FROM QRTZ_TRIGGERS t {by-job}
 WHERE t.sched_name = :sched AND t.job_group = j.job_group AND t.job_name = j.job_name
   AND upper(t.trigger_state) = 'WAITING' LIMIT 1) IS NOT NULL

-- name: jobs-with-waiting-triggers
SELECT * FROM unnest(:group::text[], :name::text[]) j (job_group, job_name) WHERE {has-waiting-triggers}

-- name: missing-jobs
-- Stock can delete a job under a trigger that it can't see yet. It fires nothing once that trigger is next.
SELECT DISTINCT job_group, job_name FROM (
    SELECT t.sched_name, t.job_group, t.job_name FROM QRTZ_TRIGGERS t {by-time}
    WHERE t.trigger_state = 'WAITING' AND t.sched_name = :sched AND t.next_fire_time > 0 {in-time-order} LIMIT 100) t
WHERE {its-class} IS NULL

-- name: jobs-to-free
-- Beside stock nodes, the triggers of annotated methods and of missing jobs stay blocked.
SELECT t.job_group, t.job_name, j.job_class_name, j.is_nonconcurrent
FROM (SELECT DISTINCT sched_name, job_group, job_name FROM QRTZ_TRIGGERS {by-time}
      WHERE trigger_state = 'BLOCKED' AND sched_name = :sched) t
LEFT JOIN QRTZ_JOB_DETAILS j ON j.sched_name = t.sched_name AND j.job_group = t.job_group AND j.job_name = t.job_name
WHERE (j.job_class_name <> :class AND NOT {is-job-running})
   OR ((j.job_class_name = :class OR j.job_class_name IS NULL) AND NOT :present)
LIMIT :limit

-- name: earliest-triggers-of-job
SELECT trigger_group, trigger_name FROM QRTZ_TRIGGERS {by-job}
WHERE sched_name = :sched AND job_group = :group AND job_name = :name AND upper(trigger_state) = :state
ORDER BY next_fire_time, priority DESC LIMIT :limit

-- name: move-triggers
-- A row that has changed since this statement began has a new ctid, and counts as skipped.
UPDATE QRTZ_TRIGGERS SET trigger_state = :to WHERE ctid = ANY (ARRAY(
    SELECT t.ctid FROM unnest(:group::text[], :name::text[]) k (grp, name), LATERAL (
        SELECT ctid FROM QRTZ_TRIGGERS
        WHERE sched_name = :sched AND trigger_group = k.grp AND trigger_name = k.name AND upper(trigger_state) = :from
        FOR NO KEY UPDATE SKIP LOCKED) t))

-- name: own-triggers-in-error
-- A declared job's trigger that failed well before the job was first declared is not the roll's doing.
SELECT trigger_group, trigger_name FROM QRTZ_TRIGGERS t
WHERE sched_name = :sched AND trigger_state = 'ERROR' AND NOT ({has-no-next-time})
  AND (trigger_group IN ('QUARTET_RUNS', 'QUARTET_SCHEDULES') OR {its-class} = :class OR EXISTS (
      SELECT 1 FROM QRTZ_DECLARATIONS d
      WHERE d.sched_name = t.sched_name AND d.kind = 'JOB' AND d.item_group = t.job_group AND d.item_name = t.job_name
        AND t.next_fire_time > d.declared_at - 60000))

-- name: keys-without-runs
SELECT job_name, unique_key, run_id FROM QRTZ_RUN_KEYS k
WHERE sched_name = :sched AND (
    SELECT 1 FROM QRTZ_TRIGGERS t
    WHERE t.sched_name = :sched AND t.trigger_group = 'QUARTET_RUNS' AND t.trigger_name = concat(k.run_id, '')) IS NULL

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
