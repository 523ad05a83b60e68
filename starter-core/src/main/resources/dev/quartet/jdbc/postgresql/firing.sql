-- name: runnable
-- Whether this node may start trigger t now. A no-overlap job is blocked for as long as it has a
-- row in FIRED_TRIGGERS: the state BLOCKED is stored only for stock Quartz.
(t.job_group, t.job_name) NOT IN (
    SELECT job_group, job_name FROM QRTZ_FIRED_TRIGGERS WHERE is_nonconcurrent AND sched_name || '' = :sched
    UNION ALL
    SELECT * FROM unnest(:skippedGroups::text[], :skippedNames::text[]))
-- A trigger without a job passes, so that the claim sets it aside.
AND (cardinality(:skippedClasses::text[]) = 0 OR (
    SELECT job_class_name <> ALL (:skippedClasses::text[]) FROM QRTZ_JOB_DETAILS
    WHERE sched_name = t.sched_name AND job_group = t.job_group AND job_name = t.job_name) IS NOT FALSE)
AND (cardinality(:onlyJobs::text[]) = 0 OR t.job_name = ANY (:onlyJobs::text[])
    OR t.job_group || '.' || t.job_name = ANY (:onlyJobs::text[]))
-- A run that was enqueued while its job was being paused.
AND (t.trigger_group <> 'QUARTET_RUNS' OR (t.job_group, t.job_name) NOT IN (
    SELECT job_group, job_name FROM QRTZ_PAUSED_JOBS WHERE sched_name = :sched))

-- name: read-claimed
-- Reads the triggers in "due". One that changed after this statement began has a new ctid and drops
-- out, because its detail row would be stale. The batch ends once it holds 8 MiB of data.
SELECT * FROM (
    SELECT t.ctid::text AS tid, t.job_group, t.job_name, {job-columns}, {trigger-columns}, due.position,
           sum(coalesce(octet_length(t.job_data), 0) + coalesce(octet_length(j.job_data), 0))
               OVER (ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS bytes_before
    FROM unnest(ARRAY(SELECT ctid FROM due)) WITH ORDINALITY due (tid, position)
    CROSS JOIN LATERAL (SELECT ctid, * FROM QRTZ_TRIGGERS WHERE ctid = due.tid OFFSET 0) t
    LEFT JOIN LATERAL (
        SELECT * FROM QRTZ_JOB_DETAILS
        WHERE sched_name = t.sched_name AND job_group = t.job_group AND job_name = t.job_name OFFSET 0) j ON true
    {trigger-details}
) batch
WHERE coalesce(bytes_before, 0) < 8 * 1024 * 1024

-- name: claim-due
WITH due AS (
    SELECT t.ctid FROM QRTZ_TRIGGERS t
    WHERE t.sched_name = :sched AND t.trigger_state = 'WAITING' AND t.next_fire_time BETWEEN :floor AND :now
      AND {runnable}
    ORDER BY t.next_fire_time, t.priority DESC
    LIMIT :limit
    FOR NO KEY UPDATE SKIP LOCKED
)
{read-claimed}

-- name: claim-run
WITH due AS (
    SELECT ctid FROM QRTZ_TRIGGERS WHERE sched_name = :sched AND trigger_group = 'QUARTET_RUNS' AND trigger_name = :run
)
{read-claimed}

-- name: next-due
SELECT (SELECT t.next_fire_time FROM QRTZ_TRIGGERS t
        WHERE t.sched_name = :sched AND t.trigger_state = 'WAITING' AND t.next_fire_time <= :now AND {runnable}
        ORDER BY t.next_fire_time LIMIT 1) AS overdue,
       (SELECT t.next_fire_time FROM QRTZ_TRIGGERS t
        WHERE t.sched_name = :sched AND t.trigger_state = 'WAITING' AND t.next_fire_time > :now
          AND t.next_fire_time <= :horizon AND {runnable}
        ORDER BY t.next_fire_time LIMIT 1) AS upcoming

-- name: try-lock-jobs
SELECT j.* FROM unnest(:group::text[], :name::text[]) k (grp, name), LATERAL (
    SELECT job_group, job_name FROM QRTZ_JOB_DETAILS
    WHERE sched_name = :sched AND job_group = k.grp AND job_name = k.name FOR NO KEY UPDATE SKIP LOCKED) j

-- name: idle-jobs
SELECT j.job_group, j.job_name, {job-columns} FROM unnest(:group::text[], :name::text[]) k (grp, name), LATERAL (
    SELECT * FROM QRTZ_JOB_DETAILS WHERE sched_name = :sched AND job_group = k.grp AND job_name = k.name OFFSET 0) j
WHERE (k.grp, k.name) NOT IN (
    SELECT job_group, job_name FROM QRTZ_FIRED_TRIGGERS WHERE is_nonconcurrent AND sched_name || '' = :sched)

-- name: advance-triggers
UPDATE QRTZ_TRIGGERS t
SET trigger_state = a.state, next_fire_time = a.next, prev_fire_time = a.previous, start_time = a.start
FROM unnest(:tid::text[], :state::text[], :next::bigint[], :previous::bigint[], :start::bigint[])
    a (tid, state, next, previous, start)
WHERE t.ctid = a.tid::tid

-- name: insert-firings
INSERT INTO QRTZ_FIRED_TRIGGERS (sched_name, instance_name, fired_time, state, entry_id, trigger_group, trigger_name,
                                 job_group, job_name, sched_time, priority, is_nonconcurrent, requests_recovery)
SELECT :sched, :node, :now, 'EXECUTING', *
FROM unnest(:id::text[], :group::text[], :name::text[], :jobGroup::text[], :jobName::text[], :scheduled::bigint[],
            :priority::bigint[], :exclusive::bool[], :recoverable::bool[])

-- name: reserve-firings
INSERT INTO QRTZ_FIRED_TRIGGERS (sched_name, instance_name, fired_time, state, requests_recovery, entry_id, trigger_group,
                                 trigger_name, job_group, job_name, sched_time, priority, is_nonconcurrent)
SELECT :sched, :node, :now, 'RESERVED', true, *
FROM unnest(:id::text[], :group::text[], :name::text[], :jobGroup::text[], :jobName::text[], :scheduled::bigint[],
            :priority::bigint[], :exclusive::bool[])

-- name: start-firings
UPDATE QRTZ_FIRED_TRIGGERS SET state = 'EXECUTING', requests_recovery = false
WHERE ctid = ANY (ARRAY(
    SELECT (SELECT ctid FROM QRTZ_FIRED_TRIGGERS WHERE sched_name = :sched AND entry_id = k.id)
    FROM unnest(:id::text[]) k (id)))
  AND EXISTS (SELECT FROM QRTZ_NODES WHERE sched_name = :sched AND instance_name = :node AND token = :token FOR KEY SHARE)

-- name: delete-firings
DELETE FROM QRTZ_FIRED_TRIGGERS WHERE ctid = ANY (ARRAY(
    SELECT (SELECT ctid FROM QRTZ_FIRED_TRIGGERS WHERE sched_name = :sched AND entry_id = k.id)
    FROM unnest(:id::text[]) k (id)))
RETURNING entry_id

-- name: delete-notes
WITH gone AS (DELETE FROM QRTZ_RUN_NOTES WHERE entry_id = ANY (:id::text[]) RETURNING entry_id, is_cancelled)
SELECT entry_id FROM gone WHERE is_cancelled

-- name: restart-delay
UPDATE QRTZ_TRIGGERS SET start_time = :next, next_fire_time = :next
WHERE sched_name = :sched AND trigger_group = :group AND trigger_name = :name AND next_fire_time IS NOT NULL

-- name: read-firings
-- Reads the rows of FIRED_TRIGGERS in "f", with what a further attempt needs.
SELECT f.*, t.job_data, t.prev_fire_time, {is-spent} AS is_spent,
       (SELECT is_durable FROM QRTZ_JOB_DETAILS j
        WHERE j.sched_name = :sched AND j.job_group = f.job_group AND j.job_name = f.job_name) AS is_durable
FROM f LEFT JOIN LATERAL (
    SELECT * FROM QRTZ_TRIGGERS
    WHERE sched_name = :sched AND trigger_group = f.trigger_group AND trigger_name = f.trigger_name OFFSET 0) t ON true

-- name: unattended-firings
-- Rows whose node is gone, and this node's rows that it does not know of. The oldest come first,
-- or the claims of a busy node could fill the batch.
WITH f AS (
    SELECT * FROM QRTZ_FIRED_TRIGGERS
    WHERE sched_name = :sched AND entry_id <> ALL (:skipped::text[]) AND (instance_name = :node
        OR instance_name NOT IN (SELECT instance_name FROM QRTZ_SCHEDULER_STATE WHERE sched_name = :sched))
    ORDER BY fired_time
    LIMIT :limit
)
{read-firings}

-- name: repair-states
UPDATE QRTZ_TRIGGERS SET trigger_state = CASE trigger_state WHEN 'PAUSED_BLOCKED' THEN 'PAUSED' ELSE 'WAITING' END
WHERE ctid = ANY (ARRAY(
    SELECT ctid FROM QRTZ_TRIGGERS t
    WHERE sched_name = :sched AND trigger_state IN ('ACQUIRED', 'BLOCKED', 'PAUSED_BLOCKED')
      AND NOT {is-job-running} AND NOT {is-watched}
    LIMIT :limit FOR NO KEY UPDATE SKIP LOCKED))
RETURNING trigger_group, trigger_name

-- name: leftover-triggers
SELECT trigger_group, trigger_name, job_group, job_name, prev_fire_time FROM QRTZ_TRIGGERS t
WHERE sched_name = :sched AND trigger_state = 'COMPLETE' AND {has-no-next-time}
  AND (trigger_group, trigger_name) NOT IN (
      SELECT trigger_group, trigger_name FROM QRTZ_FIRED_TRIGGERS WHERE sched_name = :sched)
LIMIT :limit

-- name: later-firings
SELECT f.entry_id,
       (SELECT max(h.ended_at) FROM QRTZ_HISTORY h WHERE h.job_name = f.job_name AND h.job_group = f.job_group
        AND h.sched_name = f.sched_name AND h.outcome = 'ABANDONED' AND h.ended_at <= :fired) AS abandoned_at,
       (SELECT max(h.ended_at) FROM QRTZ_HISTORY h WHERE h.job_name = f.job_name AND h.job_group = f.job_group
        AND h.sched_name = f.sched_name AND h.outcome = 'SUCCEEDED') AS succeeded_at
FROM QRTZ_FIRED_TRIGGERS f
WHERE f.sched_name = :sched AND f.instance_name = :node AND f.state = 'EXECUTING' AND f.fired_time > :fired

-- name: triggers-fired-in-future
SELECT trigger_group, trigger_name, max(ran_for) AS ran_for FROM (
  SELECT trigger_group, trigger_name, CASE WHEN outcome <> 'SKIPPED' THEN scheduled_at END AS ran_for FROM QRTZ_HISTORY
  WHERE outcome IN ('SUCCEEDED', 'FAILED', 'TIMED_OUT', 'CANCELLED', 'ABANDONED', 'SKIPPED') AND sched_name = :sched
    AND ended_at > :after AND trigger_name IS NOT NULL
  UNION ALL
  SELECT trigger_group, trigger_name, sched_time FROM QRTZ_FIRED_TRIGGERS WHERE sched_name = :sched AND fired_time > :after
) f
GROUP BY trigger_group, trigger_name
