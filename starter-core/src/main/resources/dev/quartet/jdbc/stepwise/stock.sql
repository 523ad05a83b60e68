-- name: insert-lock
--> new
INSERT INTO QRTZ_LOCKS (sched_name, lock_name) VALUES (:sched, :name)

-- name: jobs-to-hold
--> latest
--> rows group name
{find-jobs} AND {is-held}

-- name: jobs-with-waiting-triggers
{find-jobs} AND {has-waiting-triggers}

-- name: jobs-to-review
SELECT j.job_group, j.job_name, j.job_class_name, j.is_nonconcurrent,
       ({running-alone} AND f.job_group = j.job_group AND f.job_name = j.job_name LIMIT 1) IS NOT NULL AS is_running
FROM {keys} QRTZ_JOB_DETAILS j {by-key} WHERE {given-job}

-- name: blocked-of-job
-- If the job has many triggers, the index of what is due has the blocked ones in order.
--> let many
SELECT 1 FROM {triggers-by-job} LIMIT 1 OFFSET 200;
--> unless many
--> result
SELECT t.trigger_group, t.trigger_name, t.next_fire_time FROM {triggers-by-job} AND upper(t.trigger_state) = 'BLOCKED'
ORDER BY t.next_fire_time, t.priority DESC LIMIT :limit;
--> if many
--> result
SELECT t.trigger_group, t.trigger_name, t.next_fire_time FROM QRTZ_TRIGGERS t {by-time}
WHERE t.trigger_state = 'BLOCKED' AND t.sched_name = :sched AND t.job_name = :name AND t.job_group = :group
{in-claim-order} LIMIT :limit

-- name: move-triggers
--> rows group name
{skipping} {find-triggers} AND t.trigger_state = :from FOR UPDATE SKIP LOCKED;
UPDATE {keys} QRTZ_TRIGGERS t {by-key} SET trigger_state = :to WHERE {given-trigger}
