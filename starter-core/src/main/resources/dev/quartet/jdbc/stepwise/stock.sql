-- name: triggers-to-block
--> rows group name
SELECT trigger_group, trigger_name FROM QRTZ_TRIGGERS {by-job}
WHERE sched_name = :sched AND job_group = :group AND job_name = :name AND lower(trigger_state) = 'waiting' LIMIT :limit;
{skipping} {find-triggers} AND t.trigger_state = 'WAITING' FOR UPDATE SKIP LOCKED

-- name: triggers-to-unblock
--> rows group name
SELECT trigger_group, trigger_name FROM QRTZ_TRIGGERS t {by-time}
WHERE sched_name = :sched AND trigger_state = 'BLOCKED' AND NOT {is-job-running} LIMIT :limit;
{skipping} {find-triggers} AND t.trigger_state = 'BLOCKED' AND NOT {is-job-running} FOR UPDATE SKIP LOCKED
