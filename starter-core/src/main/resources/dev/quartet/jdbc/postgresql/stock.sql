-- Living beside nodes of stock Quartz, and on tables from its script.

-- name: is-stock-node
NOT EXISTS (SELECT 1 FROM QRTZ_NODES n WHERE n.sched_name = s.sched_name AND n.instance_name = s.instance_name)

-- name: has-no-next-time
-- Quartet writes NULL and stock Quartz -1.
coalesce(t.next_fire_time, -1) = -1

-- name: is-spent
-- For EXECUTING, see StockQuartz.stateOfSpent.
(t.trigger_state IN ('COMPLETE', 'EXECUTING') AND {has-no-next-time})

-- name: stock-nodes
(SELECT count(*) FROM QRTZ_SCHEDULER_STATE s WHERE s.sched_name = :sched AND {is-stock-node})

-- name: is-watched
-- Where stock Quartz has run, BLOCKED is no sign of a fault, and BlockReview frees it.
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
-- name: by-key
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
SELECT t.job_group, t.job_name
FROM (SELECT DISTINCT sched_name, job_group, job_name FROM QRTZ_TRIGGERS {by-time}
      WHERE trigger_state = 'BLOCKED' AND sched_name = :sched) t
LEFT JOIN QRTZ_JOB_DETAILS j ON j.sched_name = t.sched_name AND j.job_group = t.job_group AND j.job_name = t.job_name
WHERE (j.job_class_name <> :class AND NOT {is-job-running})
   OR ((j.job_class_name = :class OR j.job_class_name IS NULL) AND NOT :present)

-- name: jobs-to-review
SELECT t.job_group, t.job_name, t.job_class_name, t.is_nonconcurrent, {is-job-running} AS is_running
FROM unnest(:group::text[], :name::text[]) k (grp, name), LATERAL (
    SELECT * FROM QRTZ_JOB_DETAILS WHERE sched_name = :sched AND job_group = k.grp AND job_name = k.name OFFSET 0) t

-- The functions in the next statements keep the planner off the other index.
-- name: triggers-by-job
QRTZ_TRIGGERS t {by-job} WHERE t.job_name = :name AND t.job_group = :group AND t.sched_name = :sched

-- name: count-some-of-job
SELECT count(*) FROM (
    SELECT 1 AS one FROM QRTZ_TRIGGERS {by-job}
    WHERE job_name = :name AND job_group = :group AND concat(sched_name, '') = :sched LIMIT :limit) t

-- name: count-some-waiting
SELECT count(*) FROM (
    SELECT 1 AS one FROM QRTZ_TRIGGERS {by-time} WHERE trigger_state = 'WAITING' AND sched_name = :sched LIMIT :limit) t

-- name: waiting-by-job
SELECT t.trigger_group, t.trigger_name, t.next_fire_time FROM {triggers-by-job} AND upper(t.trigger_state) = 'WAITING'
ORDER BY t.next_fire_time LIMIT :limit

-- name: waiting-by-time
SELECT t.trigger_group, t.trigger_name, t.next_fire_time FROM QRTZ_TRIGGERS t {by-time}
WHERE t.trigger_state = 'WAITING' AND t.sched_name = :sched AND concat(t.job_name, '') = :name AND concat(t.job_group, '') = :group
{in-time-order} LIMIT :limit

-- name: blocked-of-job
-- If many are blocked, the job's index has them by time. It lacks the priority, which counts among the first thousand.
WITH sample AS (
    SELECT trigger_group, trigger_name, next_fire_time, priority, job_group, job_name FROM QRTZ_TRIGGERS
    WHERE trigger_state = 'BLOCKED' AND sched_name = :sched LIMIT 200
)
SELECT trigger_group, trigger_name, next_fire_time, priority FROM sample
WHERE (SELECT count(*) FROM sample) < 200 AND job_group = :group AND job_name = :name
UNION ALL
(SELECT t.trigger_group, t.trigger_name, t.next_fire_time, t.priority FROM {triggers-by-job}
   AND upper(t.trigger_state) = 'BLOCKED' AND (SELECT count(*) FROM sample) = 200
 ORDER BY t.next_fire_time LIMIT greatest(:limit, 1000))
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

-- name: dropped-runs
SELECT trigger_group, trigger_name FROM QRTZ_TRIGGERS {by-time}
WHERE trigger_state = 'EXECUTING' AND sched_name = :sched AND trigger_group = 'QUARTET_RUNS' AND trigger_name NOT IN (
    SELECT trigger_name FROM QRTZ_FIRED_TRIGGERS WHERE sched_name = :sched AND trigger_group = 'QUARTET_RUNS')

-- name: rewind-dropped-run
-- The reset from ERROR that follows knows about pauses.
UPDATE QRTZ_TRIGGERS {by-key} SET trigger_state = 'ERROR', next_fire_time = start_time
WHERE sched_name = :sched AND trigger_group = :group AND trigger_name = :name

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
