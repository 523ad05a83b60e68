-- name: find-job-mark
SELECT 1 FROM QRTZ_PAUSED_JOBS WHERE sched_name = :sched AND job_group = :jobGroup AND job_name

-- name: find-group-mark
SELECT 1 FROM QRTZ_PAUSED_TRIGGER_GRPS WHERE sched_name = :sched AND trigger_group

-- name: insert-runs
{share-job-of-runs};
--> keep
SELECT 1 FROM QRTZ_JOB_DETAILS {by-bare-key} WHERE sched_name = :sched AND job_group = :jobGroup AND job_name = :jobName {shared};
--> latest
--> let paused
{find-job-mark} IN (:jobName, '') UNION ALL {find-group-mark} IN ('QUARTET_RUNS', '_$_ALL_GROUPS_PAUSED_$_');
{share-pauses-of-runs};
--> if paused
--> let jobPaused
{find-job-mark} IN (:jobName, '') {shared};
--> if paused
--> let groupPaused
{find-group-mark} IN ('QUARTET_RUNS', '_$_ALL_GROUPS_PAUSED_$_') {shared};
INSERT INTO QRTZ_TRIGGERS (sched_name, trigger_group, trigger_name, job_group, job_name, next_fire_time, prev_fire_time,
                           priority, trigger_state, trigger_type, start_time, end_time, misfire_instr, job_data)
VALUES [[(:sched, 'QUARTET_RUNS', :id, :jobGroup, :jobName, :due, -1, :priority,
          CASE WHEN :jobPaused OR :groupPaused THEN 'PAUSED' ELSE :state END, 'SIMPLE', :due, 0, -1, :data)]];
INSERT INTO QRTZ_SIMPLE_TRIGGERS (sched_name, trigger_group, trigger_name, repeat_count, repeat_interval, times_triggered)
VALUES [[(:sched, 'QUARTET_RUNS', :id, 0, 0, 0)]]

-- name: find-run-key
SELECT run_id FROM QRTZ_RUN_KEYS WHERE sched_name = :sched AND job_name = :job AND unique_key = :key

-- name: insert-run-key
--> keep
{find-run-key};
--> if snapshot
--> keep
{find-run-key} {shared};
--> others
--> new
INSERT INTO QRTZ_RUN_KEYS (sched_name, job_name, unique_key, run_id) VALUES (:sched, :job, :key, :run)

-- name: run-of-key
--> unless snapshot
--> result
{find-run-key};
--> if snapshot
--> result
{find-run-key} {shared}

-- name: delete-run-key
{find-run-key} FOR UPDATE;
DELETE FROM QRTZ_RUN_KEYS WHERE sched_name = :sched AND job_name = :job AND unique_key = :key AND run_id = :run

-- name: delete-keys-of-run
--> latest
--> rows key
SELECT unique_key FROM QRTZ_RUN_KEYS WHERE sched_name = :sched AND job_name = :job AND run_id = :run;
{delete-run-key}

-- name: running-run
SELECT f.*, n.percent, n.message FROM QRTZ_FIRED_TRIGGERS f LEFT JOIN QRTZ_RUN_NOTES n ON n.entry_id = f.entry_id
WHERE f.sched_name = :sched AND f.entry_id LIKE concat(:run, '/%')

-- name: request-cancel
--> latest
--> rows id
SELECT entry_id FROM QRTZ_FIRED_TRIGGERS WHERE sched_name = :sched AND entry_id LIKE concat(:run, '/%');
--> result
--> rows id
SELECT t.entry_id {given-firings} FOR UPDATE;
{note-cancel}

-- name: store-progress
--> keep id
{skipping} SELECT t.entry_id {given-firings} FOR UPDATE SKIP LOCKED;
{note-progress}

-- name: insert-history
INSERT INTO QRTZ_HISTORY (sched_name, run_id, attempt, is_last, job_group, job_name, trigger_group, trigger_name,
                          instance_name, scheduled_at, started_at, ended_at, outcome, error, result, job_data)
VALUES [[(:sched, :run, :attempt, :last, :jobGroup, :jobName, :group, :name, :node, :scheduled, :started, :ended, :outcome,
          :error, :result, :data)]]

-- name: attempts
SELECT {history-columns} FROM QRTZ_HISTORY {by-key} WHERE run_id = :run AND sched_name = :sched ORDER BY attempt, ended_at

-- name: last-attempts
SELECT {history-columns} FROM QRTZ_HISTORY WHERE run_id IN ([[:runs]]) AND is_last

-- name: given-attempt
run_id = :run AND attempt = :attempt AND ended_at = :ended

-- name: reopen-run
--> latest
--> rows attempt ended
SELECT attempt, ended_at FROM QRTZ_HISTORY {by-key} WHERE run_id = :run AND sched_name = :sched AND is_last AND outcome <> 'SUCCEEDED';
--> rows attempt ended
SELECT attempt, ended_at FROM QRTZ_HISTORY {by-key} WHERE {given-attempt} AND is_last FOR UPDATE;
UPDATE QRTZ_HISTORY {by-key} SET is_last = FALSE WHERE {given-attempt};
SELECT {history-columns}, job_data FROM QRTZ_HISTORY WHERE {given-attempt}

-- name: prune-history
--> result
--> rows run attempt ended
{skipping} SELECT run_id, attempt, ended_at FROM QRTZ_HISTORY {by-time} WHERE outcome = :outcome AND sched_name = :sched AND ended_at < :before
{in-end-order} LIMIT :limit FOR UPDATE SKIP LOCKED;
{delete-attempts}

-- name: result
SELECT result FROM QRTZ_HISTORY WHERE run_id = :run AND outcome = 'SUCCEEDED' AND result IS NOT NULL

-- name: is-unicode
SELECT 1

-- name: stored-runs
SELECT trigger_name FROM QRTZ_TRIGGERS WHERE sched_name = :sched AND trigger_group = 'QUARTET_RUNS' AND trigger_name IN ([[:runs]])
