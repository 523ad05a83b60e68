-- name: view-kept-data
SELECT job_data FROM QRTZ_HISTORY {by-key} WHERE run_id = :run AND sched_name = :sched AND job_data IS NOT NULL
ORDER BY attempt DESC LIMIT 1

-- name: insert-last-success
--> keep group name
SELECT job_group, job_name FROM QRTZ_LAST_SUCCESSES WHERE sched_name = :sched AND job_group = :group AND job_name = :name;
--> others group name
--> new
INSERT INTO QRTZ_LAST_SUCCESSES (sched_name, job_group, job_name, ended_at) VALUES (:sched, :group, :name, :ended)

-- name: insert-action
--> keep id
SELECT action_id FROM QRTZ_ACTIONS WHERE action_id = :id AND sched_name = :sched;
--> others id
--> new
INSERT INTO QRTZ_ACTIONS (sched_name, action_id, acted_at, actor, kind, job_group, job_name, target, fingerprint)
VALUES (:sched, :id, :time, :actor, :kind, :group, :name, :target, :fingerprint)
