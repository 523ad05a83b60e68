-- name: running-alone
SELECT 1 FROM QRTZ_FIRED_TRIGGERS f {by-exclusive} WHERE f.is_nonconcurrent = {true} AND f.sched_name = :sched

-- name: is-job-running
(({running-alone} AND f.job_group = t.job_group AND f.job_name = t.job_name LIMIT 1) IS NOT NULL)

-- name: runnable
-- The subqueries are scalar, so that no planner makes a join of them and then sorts all that is due.
NOT {is-job-running}
[[AND (t.job_group <> :skippedGroups OR t.job_name <> :skippedNames)]]
[[AND ((SELECT j.job_class_name {of-its-job}) <> :skippedClasses) IS NOT FALSE]]
-- Without a list, the first two terms are true.
AND (TRUE [[AND :onlyJobs = '']] [[OR t.job_name = :onlyJobs OR concat(t.job_group, '.', t.job_name) = :onlyJobs]])
AND (t.trigger_group <> 'QUARTET_RUNS' OR (
    SELECT 1 FROM QRTZ_PAUSED_JOBS p
    WHERE p.sched_name = t.sched_name AND p.job_group = t.job_group AND p.job_name = t.job_name) IS NULL)

-- name: of-its-job
FROM QRTZ_JOB_DETAILS j WHERE j.sched_name = t.sched_name AND j.job_group = t.job_group AND j.job_name = t.job_name

-- name: waiting
QRTZ_TRIGGERS t {by-time} WHERE t.trigger_state = 'WAITING' AND t.sched_name = :sched

-- name: read-claimed
SELECT {address} AS tid, t.job_group, t.job_name, {job-columns}, {trigger-columns}
FROM {keys} QRTZ_TRIGGERS t {by-key}
LEFT JOIN QRTZ_JOB_DETAILS j {by-key}
    ON j.sched_name = t.sched_name AND j.job_group = t.job_group AND j.job_name = t.job_name
{trigger-details}
WHERE {given-trigger}

-- name: data-size
coalesce(octet_length(t.job_data), 0) + coalesce((SELECT octet_length(j.job_data) {of-its-job}), 0)

-- name: claim-due
-- Rows with a column "bytes" end once they hold 8 MiB.
--> rows group name bytes
{skipping} SELECT t.trigger_group, t.trigger_name, {data-size}
FROM {waiting} AND t.next_fire_time BETWEEN :floor AND :now AND {runnable}
{in-claim-order} LIMIT :limit FOR UPDATE SKIP LOCKED;
{read-claimed}

-- name: claim-run
--> rows group name
SELECT trigger_group, trigger_name FROM QRTZ_TRIGGERS
WHERE sched_name = :sched AND trigger_group = 'QUARTET_RUNS' AND trigger_name = :run;
{read-claimed}

-- name: next-due
SELECT (SELECT t.next_fire_time FROM {waiting} AND t.next_fire_time BETWEEN -9223372036854775807 AND :now AND {runnable}
        {in-time-order} LIMIT 1) AS overdue,
       (SELECT t.next_fire_time FROM {waiting} AND t.next_fire_time > :now AND t.next_fire_time <= :horizon AND {runnable}
        {in-time-order} LIMIT 1) AS upcoming

-- name: try-lock-jobs
{skipping} SELECT j.job_group, j.job_name FROM {keys} QRTZ_JOB_DETAILS j {by-key} WHERE {given-job} FOR UPDATE SKIP LOCKED

-- name: idle-jobs
SELECT j.job_group, j.job_name, {job-columns} FROM {keys} QRTZ_JOB_DETAILS j {by-key}
WHERE {given-job} AND ({running-alone} AND f.job_group = j.job_group AND f.job_name = j.job_name LIMIT 1) IS NULL

-- name: insert-firings
INSERT INTO QRTZ_FIRED_TRIGGERS (sched_name, instance_name, fired_time, state, entry_id, trigger_group, trigger_name,
                                 job_group, job_name, sched_time, priority, is_nonconcurrent, requests_recovery)
VALUES [[(:sched, :node, :now, 'EXECUTING', :id, :group, :name, :jobGroup, :jobName, :scheduled, :priority, :exclusive,
          :recoverable)]]

-- name: reserve-firings
INSERT INTO QRTZ_FIRED_TRIGGERS (sched_name, instance_name, fired_time, state, requests_recovery, entry_id, trigger_group,
                                 trigger_name, job_group, job_name, sched_time, priority, is_nonconcurrent)
VALUES [[(:sched, :node, :now, 'RESERVED', TRUE, :id, :group, :name, :jobGroup, :jobName, :scheduled, :priority, :exclusive)]]

-- name: start-firings
{share-node};
--> keep
SELECT 1 FROM QRTZ_NODES WHERE sched_name = :sched AND instance_name = :node AND token = :token {shared};
UPDATE {ids} QRTZ_FIRED_TRIGGERS t {by-key} SET state = 'EXECUTING', requests_recovery = FALSE
WHERE t.sched_name = :sched AND t.entry_id = {given-id}

-- name: given-firings
FROM {ids} QRTZ_FIRED_TRIGGERS t {by-key} WHERE t.sched_name = :sched AND t.entry_id = {given-id}

-- name: delete-firings
--> result
--> rows id
SELECT t.entry_id {given-firings} FOR UPDATE;
{delete} {given-firings}

-- name: delete-notes
--> rows id
SELECT entry_id FROM QRTZ_RUN_NOTES WHERE entry_id IN ([[:id]]);
--> result
SELECT entry_id FROM QRTZ_RUN_NOTES WHERE entry_id IN ([[:id]]) AND is_cancelled;
DELETE FROM QRTZ_RUN_NOTES WHERE entry_id = :id

-- name: restart-delay
{find-triggers} FOR UPDATE;
UPDATE QRTZ_TRIGGERS {by-key} SET start_time = :next, next_fire_time = :next {of-given-key} AND next_fire_time IS NOT NULL

-- name: unattended-firings
SELECT f.*, t.job_data, t.prev_fire_time, {is-spent} AS is_spent,
       (SELECT is_durable FROM QRTZ_JOB_DETAILS j
        WHERE j.sched_name = f.sched_name AND j.job_group = f.job_group AND j.job_name = f.job_name) AS is_durable
FROM QRTZ_FIRED_TRIGGERS f
LEFT JOIN QRTZ_TRIGGERS t {by-key}
    ON t.sched_name = f.sched_name AND t.trigger_group = f.trigger_group AND t.trigger_name = f.trigger_name
WHERE f.sched_name = :sched [[AND f.entry_id <> :skipped]] AND (f.instance_name = :node
    OR f.instance_name NOT IN (SELECT instance_name FROM QRTZ_SCHEDULER_STATE WHERE sched_name = :sched))
ORDER BY f.fired_time LIMIT :limit

-- name: is-stuck
t.trigger_state IN ('ACQUIRED', 'BLOCKED', 'PAUSED_BLOCKED') AND NOT {is-job-running}

-- name: repair-states
--> rows group name
SELECT t.trigger_group, t.trigger_name FROM QRTZ_TRIGGERS t {by-time}
WHERE {is-stuck} AND t.sched_name = :sched AND NOT {is-watched} LIMIT :limit;
--> result
--> rows group name
{skipping} SELECT t.trigger_group, t.trigger_name FROM {keys} QRTZ_TRIGGERS t {by-key} WHERE {given-trigger} AND {is-stuck}
FOR UPDATE SKIP LOCKED;
UPDATE QRTZ_TRIGGERS {by-key} SET trigger_state = CASE trigger_state WHEN 'PAUSED_BLOCKED' THEN 'PAUSED' ELSE 'WAITING' END
WHERE sched_name = :sched AND trigger_group = :group AND trigger_name = :name
