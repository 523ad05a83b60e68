-- name: insert-check-in
INSERT INTO QRTZ_SCHEDULER_STATE (sched_name, instance_name, last_checkin_time, checkin_interval)
VALUES (:sched, :node, {now}, :interval)
ON CONFLICT DO NOTHING

-- name: insert-node
INSERT INTO QRTZ_NODES (sched_name, instance_name, token, joined_at, timeout, threads, only_jobs)
VALUES (:sched, :node, :token, {now}, :timeout, :threads, :onlyJobs)

-- name: disown-firings
UPDATE QRTZ_FIRED_TRIGGERS SET instance_name = left(instance_name, 190) || ' (gone)'
WHERE sched_name = :sched AND instance_name = :node

-- name: members
SELECT s.instance_name, n.token, s.last_checkin_time, {now} AS now,
       coalesce(n.timeout, s.checkin_interval + 7500) AS timeout
FROM QRTZ_SCHEDULER_STATE s
LEFT JOIN QRTZ_NODES n ON n.sched_name = s.sched_name AND n.instance_name = s.instance_name
WHERE s.sched_name = :sched

-- name: check-in
-- No rows come back when the membership is gone.
WITH renewed AS (
    UPDATE QRTZ_SCHEDULER_STATE SET last_checkin_time = {now}
    WHERE sched_name = :sched AND instance_name = :node
      AND EXISTS (SELECT FROM QRTZ_NODES WHERE sched_name = :sched AND instance_name = :node AND token = :token)
    RETURNING 1
)
SELECT m.*, EXISTS (SELECT FROM QRTZ_RUN_NOTES WHERE sched_name = :sched AND is_cancelled) AS has_cancels
FROM renewed, ({members}) m

-- name: fence
-- The lock keeps the node from being evicted until this transaction has ended.
SELECT {now} AS now,
       EXISTS (SELECT FROM QRTZ_SCHEDULER_STATE s WHERE s.sched_name = :sched AND NOT EXISTS (
           SELECT FROM QRTZ_NODES q WHERE q.sched_name = s.sched_name AND q.instance_name = s.instance_name
       )) AS has_stock_nodes
FROM QRTZ_NODES n
WHERE n.sched_name = :sched AND n.instance_name = :node AND n.token = :token
  AND EXISTS (SELECT FROM QRTZ_SCHEDULER_STATE WHERE sched_name = :sched AND instance_name = :node)
FOR KEY SHARE OF n

-- name: delete-silent-check-in
DELETE FROM QRTZ_SCHEDULER_STATE
WHERE sched_name = :sched AND instance_name = :node AND last_checkin_time = :lastCheckIn

-- name: delete-own-check-in
DELETE FROM QRTZ_SCHEDULER_STATE
WHERE sched_name = :sched AND instance_name = :node
  AND EXISTS (SELECT FROM QRTZ_NODES WHERE sched_name = :sched AND instance_name = :node AND token = :token)

-- name: delete-node
DELETE FROM QRTZ_NODES WHERE sched_name = :sched AND instance_name = :node

-- name: delete-nodes-without-check-in
-- Stock Quartz, or a person, removes only the check-in.
DELETE FROM QRTZ_NODES n WHERE ctid = ANY (ARRAY(
    SELECT ctid FROM QRTZ_NODES n WHERE sched_name = :sched AND NOT EXISTS (
        SELECT FROM QRTZ_SCHEDULER_STATE s WHERE s.sched_name = n.sched_name AND s.instance_name = n.instance_name)
    FOR UPDATE SKIP LOCKED))
