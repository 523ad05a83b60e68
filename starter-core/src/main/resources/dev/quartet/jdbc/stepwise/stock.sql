-- name: insert-lock
--> new
INSERT INTO QRTZ_LOCKS (sched_name, lock_name) VALUES (:sched, :name)

-- name: jobs-to-hold
--> latest
--> rows group name
{find-jobs} AND {is-held}

-- name: jobs-with-waiting-triggers
{find-jobs} AND {has-waiting-triggers}

-- name: move-triggers
--> rows group name
{skipping} {find-triggers} AND t.trigger_state = :from FOR UPDATE SKIP LOCKED;
UPDATE {keys} QRTZ_TRIGGERS t {by-key} SET trigger_state = :to WHERE {given-trigger}
