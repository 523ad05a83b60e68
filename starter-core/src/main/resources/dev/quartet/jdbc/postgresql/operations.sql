-- name: view-job
SELECT j.job_group, j.job_name, j.description, j.job_class_name, j.is_nonconcurrent,
       (SELECT count(*) FROM QRTZ_PAUSED_JOBS p
        WHERE p.sched_name = :sched AND p.job_group = j.job_group AND p.job_name IN (j.job_name, '')) AS pauses,
       (SELECT d.orphaned_at FROM QRTZ_DECLARATIONS d
        WHERE d.sched_name = :sched AND d.kind = 'JOB' AND d.item_group = j.job_group AND d.item_name = j.job_name
       ) AS orphaned_at
FROM QRTZ_JOB_DETAILS j WHERE j.sched_name = :sched AND j.job_group = :group AND j.job_name = :name

-- name: view-job-keys
SELECT job_group, job_name FROM QRTZ_JOB_DETAILS
WHERE sched_name = :sched AND (job_group, job_name) > (:group, :name)
  AND LOWER(CONCAT(job_group, '.', job_name)) LIKE :pattern
ORDER BY job_group, job_name LIMIT :limit

-- name: view-triggers-of-job
SELECT trigger_group, trigger_name, trigger_state, next_fire_time FROM QRTZ_TRIGGERS
WHERE job_name = :name AND job_group = :group AND CONCAT(sched_name, '') = :sched
LIMIT :limit

-- name: view-schedules-of-busy-job
-- Steps around the queue. CONCAT keeps the planner off the job's index, which holds its queued runs too.
(SELECT trigger_group, trigger_name FROM QRTZ_TRIGGERS
 WHERE sched_name = :sched AND trigger_group < 'QUARTET_RUNS'
   AND CONCAT(job_name, '') = :name AND CONCAT(job_group, '') = :group LIMIT :limit)
UNION ALL
(SELECT trigger_group, trigger_name FROM QRTZ_TRIGGERS
 WHERE sched_name = :sched AND trigger_group > 'QUARTET_RUNS'
   AND CONCAT(job_name, '') = :name AND CONCAT(job_group, '') = :group LIMIT :limit)

-- name: view-schedules-before-queue
SELECT trigger_group, trigger_name FROM QRTZ_TRIGGERS
WHERE sched_name = :sched AND trigger_group < 'QUARTET_RUNS' AND (trigger_group, trigger_name) > (:group, :name)
ORDER BY trigger_group, trigger_name LIMIT :limit

-- name: view-schedules-in-group-after-queue
SELECT trigger_group, trigger_name FROM QRTZ_TRIGGERS
WHERE sched_name = :sched AND trigger_group > 'QUARTET_RUNS' AND trigger_group = :group AND trigger_name > :name
ORDER BY trigger_name LIMIT :limit

-- name: view-schedules-in-later-groups
SELECT trigger_group, trigger_name FROM QRTZ_TRIGGERS
WHERE sched_name = :sched AND trigger_group > 'QUARTET_RUNS' AND trigger_group > :group
ORDER BY trigger_group, trigger_name LIMIT :limit

-- name: view-error-triggers
-- Few, so they are sorted. CONCAT keeps the planner from walking all triggers in the order of their keys.
SELECT trigger_group, trigger_name FROM QRTZ_TRIGGERS
WHERE sched_name = :sched AND trigger_state = 'ERROR'
  AND (CONCAT(trigger_group, ''), CONCAT(trigger_name, '')) > (:group, :name)
ORDER BY CONCAT(trigger_group, ''), CONCAT(trigger_name, '') LIMIT :limit

-- name: view-nodes
SELECT s.instance_name, s.last_checkin_time, s.checkin_interval, n.token, n.joined_at, n.threads, n.only_jobs
FROM QRTZ_SCHEDULER_STATE s
LEFT JOIN QRTZ_NODES n ON n.sched_name = s.sched_name AND n.instance_name = s.instance_name
WHERE s.sched_name = :sched
ORDER BY s.instance_name

-- name: view-nodes-declaring
SELECT n.instance_name FROM QRTZ_NODES n
WHERE n.sched_name = :sched AND (
    SELECT count(*) FROM QRTZ_NODE_DECLARATIONS d
    WHERE d.sched_name = :sched AND d.token = n.token AND d.kind = 'JOB' AND d.item_group = :group AND d.item_name = :name) > 0

-- name: view-running
SELECT f.entry_id, f.job_group, f.job_name, f.instance_name, f.sched_time, f.fired_time, n.percent, n.message
FROM QRTZ_FIRED_TRIGGERS f LEFT JOIN QRTZ_RUN_NOTES n ON n.entry_id = f.entry_id
WHERE f.sched_name = :sched AND f.state = 'EXECUTING' AND f.job_name IS NOT NULL

-- name: view-queued-where
SELECT trigger_name, job_group, job_name, next_fire_time FROM QRTZ_TRIGGERS
WHERE sched_name = :sched AND trigger_group = 'QUARTET_RUNS' AND trigger_name > :after AND next_fire_time IS NOT NULL

-- name: view-queued
{view-queued-where} ORDER BY trigger_name LIMIT :limit

-- name: view-count-triggers-of-job
SELECT count(*) FROM ({view-triggers-of-job}) t

-- name: view-queued-of-job
-- Sorts the few runs of a job.
SELECT trigger_name, job_group, job_name, next_fire_time FROM QRTZ_TRIGGERS
WHERE job_name = :name AND job_group = :group AND CONCAT(sched_name, '') = :sched
  AND CONCAT(trigger_group, '') = 'QUARTET_RUNS' AND trigger_name > :after AND next_fire_time IS NOT NULL
ORDER BY trigger_name LIMIT :limit

-- name: view-queued-of-busy-job
-- Walks the queue, in which this job's runs are frequent.
{view-queued-where} AND CONCAT(job_name, '') = :name AND CONCAT(job_group, '') = :group ORDER BY trigger_name LIMIT :limit

-- name: view-attempt-select
SELECT run_id, attempt, is_last, job_group, job_name, instance_name, scheduled_at, started_at, ended_at, outcome,
       SUBSTRING(error, 1, 300) AS error
FROM QRTZ_HISTORY

-- name: view-attempts-page
AND outcome = :outcome AND ended_at BETWEEN :floor AND :ended
AND (ended_at < :ended OR (CONCAT(run_id, ''), attempt) < (:run, :attempt))
ORDER BY ended_at DESC, run_id DESC, attempt DESC LIMIT :limit

-- name: view-page-floor
-- How far back a page can reach. With that bound, even a plan that sorts its whole range sorts only a page.
AND outcome = :outcome AND ended_at >= :floor AND ended_at < :ended ORDER BY ended_at DESC LIMIT :limit

-- name: view-floor
SELECT min(ended_at) AS reach FROM (SELECT ended_at FROM QRTZ_HISTORY WHERE sched_name = :sched {view-page-floor}) h

-- name: view-floor-of-job
SELECT min(ended_at) AS reach FROM (SELECT ended_at FROM QRTZ_HISTORY WHERE {view-history-of-job} {view-page-floor}) h

-- name: view-attempts
{view-attempt-select} WHERE sched_name = :sched {view-attempts-page}

-- name: view-history-of-job
-- Where one job has nearly all runs, only the redundant >= makes the job's index look cheaper than that by time.
job_name = :name AND job_name >= :name AND job_group = :group AND sched_name = :sched

-- name: view-attempts-of-job
{view-attempt-select} WHERE {view-history-of-job} {view-attempts-page}

-- name: view-latest-attempts-of-job
({view-attempt-select} WHERE {view-history-of-job} AND outcome = 'SUCCEEDED' ORDER BY ended_at DESC LIMIT 1)
UNION ALL
({view-attempt-select} WHERE {view-history-of-job} AND outcome = 'FAILED' ORDER BY ended_at DESC LIMIT 1)
UNION ALL
({view-attempt-select} WHERE {view-history-of-job} AND outcome = 'TIMED_OUT' ORDER BY ended_at DESC LIMIT 1)
UNION ALL
({view-attempt-select} WHERE {view-history-of-job} AND outcome = 'CANCELLED' ORDER BY ended_at DESC LIMIT 1)
UNION ALL
({view-attempt-select} WHERE {view-history-of-job} AND outcome = 'ABANDONED' ORDER BY ended_at DESC LIMIT 1)
UNION ALL
({view-attempt-select} WHERE {view-history-of-job} AND outcome = 'SKIPPED' ORDER BY ended_at DESC LIMIT 1)

-- name: view-kept-data
SELECT job_data FROM QRTZ_HISTORY WHERE run_id = :run::uuid AND CONCAT(sched_name, '') = :sched AND job_data IS NOT NULL
ORDER BY attempt DESC LIMIT 1

-- name: view-backlog
SELECT count(*) AS due, count(CASE WHEN next_fire_time < :late THEN 1 END) AS late, min(next_fire_time) AS oldest,
       (SELECT count(*) FROM (
           SELECT 1 AS one FROM QRTZ_TRIGGERS WHERE sched_name = :sched AND trigger_state = 'ERROR' LIMIT :limit) e
       ) AS in_error,
       (SELECT count(*) FROM QRTZ_FIRED_TRIGGERS WHERE sched_name = :sched AND state = 'EXECUTING') AS running
FROM ((SELECT next_fire_time FROM QRTZ_TRIGGERS
       WHERE sched_name = :sched AND trigger_state = 'WAITING' AND next_fire_time <= :now
       ORDER BY next_fire_time LIMIT :limit)
      UNION ALL
      -- Where stock Quartz has run, that is how the backlog of a no-overlap job is stored.
      (SELECT next_fire_time FROM QRTZ_TRIGGERS
       WHERE sched_name = :sched AND trigger_state = 'BLOCKED' AND next_fire_time BETWEEN 1 AND :now
       ORDER BY next_fire_time LIMIT :limit)
      ORDER BY next_fire_time LIMIT :limit) d

-- name: view-activity
SELECT minute_start, sum(succeeded) AS succeeded, sum(failed) AS failed, sum(started) AS started,
       sum(lateness_sum) AS lateness_sum, max(lateness_max) AS lateness_max
FROM QRTZ_ACTIVITY WHERE sched_name = :sched AND minute_start >= :since
GROUP BY minute_start ORDER BY minute_start

-- name: update-activity
UPDATE QRTZ_ACTIVITY
SET succeeded = :succeeded, failed = :failed, started = :started, lateness_sum = :latenessSum, lateness_max = :latenessMax
WHERE sched_name = :sched AND minute_start = :minute AND writer = :writer

-- name: insert-activity
INSERT INTO QRTZ_ACTIVITY (sched_name, minute_start, writer, succeeded, failed, started, lateness_sum, lateness_max)
VALUES (:sched, :minute, :writer, :succeeded, :failed, :started, :latenessSum, :latenessMax)

-- name: prune-activity
DELETE FROM QRTZ_ACTIVITY WHERE sched_name = :sched AND minute_start < :before

-- name: view-last-successes
SELECT job_group, job_name, ended_at FROM QRTZ_LAST_SUCCESSES WHERE sched_name = :sched

-- name: insert-last-success
INSERT INTO QRTZ_LAST_SUCCESSES (sched_name, job_group, job_name, ended_at) VALUES (:sched, :group, :name, :ended)
ON CONFLICT DO NOTHING

-- name: update-last-success
UPDATE QRTZ_LAST_SUCCESSES SET ended_at = :ended
WHERE sched_name = :sched AND job_group = :group AND job_name = :name AND ended_at < :ended

-- name: insert-action
INSERT INTO QRTZ_ACTIONS (sched_name, action_id, acted_at, actor, kind, job_group, job_name, target, fingerprint)
VALUES (:sched, :id, :time, :actor, :kind, :group, :name, :target, :fingerprint)
ON CONFLICT DO NOTHING

-- name: view-action
SELECT * FROM QRTZ_ACTIONS WHERE action_id = :id AND sched_name = :sched

-- name: view-actions-of-job
SELECT * FROM QRTZ_ACTIONS WHERE job_name = :name AND job_name >= :name AND job_group = :group AND sched_name = :sched
ORDER BY acted_at DESC LIMIT :limit

-- name: view-actions-on-run
SELECT * FROM QRTZ_ACTIONS WHERE target = :run AND CONCAT(sched_name, '') = :sched
ORDER BY acted_at + 0 DESC LIMIT :limit

-- name: prune-actions
DELETE FROM QRTZ_ACTIONS WHERE acted_at < :before AND CONCAT(sched_name, '') = :sched
