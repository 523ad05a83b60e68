-- name: insert-lock
--> new
INSERT INTO QRTZ_LOCKS (sched_name, lock_name) VALUES (:sched, :name)

-- name: jobs-to-hold
--> latest
--> rows group name
{find-jobs} AND {is-held}

-- name: jobs-with-waiting-triggers
{find-jobs} AND {has-waiting-triggers}

-- name: try-lock-triggers
{skipping} {find-triggers} AND t.trigger_state = :state FOR UPDATE SKIP LOCKED
