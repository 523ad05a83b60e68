-- name: paused-trigger-groups
SELECT trigger_group FROM QRTZ_PAUSED_TRIGGER_GRPS WHERE sched_name = :sched

-- name: keep-paused-trigger-groups
-- The lock makes a resume wait, so that it sees the triggers that this transaction stores as paused.
SELECT trigger_group FROM QRTZ_PAUSED_TRIGGER_GRPS WHERE sched_name = :sched AND trigger_group = ANY (:groups::text[])
FOR KEY SHARE

-- name: mark-trigger-group-paused
INSERT INTO QRTZ_PAUSED_TRIGGER_GRPS (sched_name, trigger_group) VALUES (:sched, :group) ON CONFLICT DO NOTHING

-- name: unmark-trigger-group
DELETE FROM QRTZ_PAUSED_TRIGGER_GRPS WHERE sched_name = :sched AND trigger_group = :group

-- name: paused-jobs
SELECT job_group, job_name FROM QRTZ_PAUSED_JOBS WHERE sched_name = :sched

-- name: keep-paused-job-groups
SELECT job_group FROM QRTZ_PAUSED_JOBS WHERE sched_name = :sched AND job_group = ANY (:groups::text[]) AND job_name = ''
FOR KEY SHARE

-- name: mark-job-paused
INSERT INTO QRTZ_PAUSED_JOBS (sched_name, job_group, job_name) VALUES (:sched, :group, :name) ON CONFLICT DO NOTHING

-- name: unmark-job
DELETE FROM QRTZ_PAUSED_JOBS WHERE sched_name = :sched AND job_group = :group AND job_name = :name
