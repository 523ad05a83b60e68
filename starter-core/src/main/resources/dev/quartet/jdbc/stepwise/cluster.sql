-- name: insert-check-in
--> keep
SELECT 1 FROM QRTZ_SCHEDULER_STATE WHERE sched_name = :sched AND instance_name = :node;
--> others
--> new
INSERT INTO QRTZ_SCHEDULER_STATE (sched_name, instance_name, last_checkin_time, checkin_interval)
VALUES (:sched, :node, {now}, :interval)

-- name: disown-firings
-- By key, or it would wait for the rows that other nodes have locked.
--> rows id
SELECT entry_id FROM QRTZ_FIRED_TRIGGERS WHERE sched_name = :sched AND instance_name = :node;
UPDATE QRTZ_FIRED_TRIGGERS {by-key} SET instance_name = concat(left(instance_name, 190), ' (gone)')
WHERE sched_name = :sched AND entry_id = :id

-- name: is-member
(SELECT count(*) FROM QRTZ_NODES q JOIN QRTZ_SCHEDULER_STATE c ON c.sched_name = q.sched_name AND c.instance_name = q.instance_name
 WHERE q.sched_name = :sched AND q.instance_name = :node AND q.token = :token) > 0

-- name: check-in
UPDATE QRTZ_SCHEDULER_STATE SET last_checkin_time = {now}
WHERE sched_name = :sched AND instance_name = :node
  AND (SELECT token FROM QRTZ_NODES WHERE sched_name = :sched AND instance_name = :node) = :token;
SELECT m.*, EXISTS (SELECT 1 FROM QRTZ_RUN_NOTES WHERE sched_name = :sched AND is_cancelled) AS has_cancels
FROM ({members}) m WHERE {is-member}

-- name: fence
{share-node};
SELECT {now} AS now,
       EXISTS (SELECT 1 FROM QRTZ_SCHEDULER_STATE s WHERE s.sched_name = :sched AND NOT EXISTS (
           SELECT 1 FROM QRTZ_NODES q WHERE q.sched_name = s.sched_name AND q.instance_name = s.instance_name
       )) AS has_stock_nodes
FROM QRTZ_NODES n WHERE n.sched_name = :sched AND n.instance_name = :node AND n.token = :token AND {is-member} {shared}

-- name: delete-own-check-in
--> keep
SELECT 1 FROM QRTZ_NODES WHERE sched_name = :sched AND instance_name = :node AND token = :token;
SELECT 1 FROM QRTZ_SCHEDULER_STATE WHERE sched_name = :sched AND instance_name = :node FOR UPDATE;
--> keep
SELECT 1 FROM QRTZ_NODES WHERE sched_name = :sched AND instance_name = :node AND token = :token;
DELETE FROM QRTZ_SCHEDULER_STATE WHERE sched_name = :sched AND instance_name = :node

-- name: delete-node
{own-node};
DELETE FROM QRTZ_NODES WHERE sched_name = :sched AND instance_name = :node

-- name: delete-nodes-without-check-in
--> rows node token
SELECT instance_name, token FROM QRTZ_NODES n WHERE sched_name = :sched AND NOT EXISTS (
    SELECT 1 FROM QRTZ_SCHEDULER_STATE s WHERE s.sched_name = n.sched_name AND s.instance_name = n.instance_name);
--> rows node
{skipping} SELECT instance_name FROM QRTZ_NODES WHERE sched_name = :sched AND instance_name = :node AND token = :token
FOR UPDATE SKIP LOCKED;
DELETE FROM QRTZ_NODES WHERE sched_name = :sched AND instance_name = :node
