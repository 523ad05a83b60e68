-- name: insert-jobs
INSERT INTO QRTZ_JOB_DETAILS AS j (sched_name, job_group, job_name, description, job_class_name, is_durable,
                                   is_nonconcurrent, is_update_data, requests_recovery, job_data)
SELECT :sched, * FROM unnest(:group::text[], :name::text[], :description::text[], :class::text[], :durable::bool[],
                             :exclusive::bool[], :persistent::bool[], :recoverable::bool[], :data::bytea[])
ON CONFLICT DO NOTHING
RETURNING job_group, job_name

-- name: update-job
UPDATE QRTZ_JOB_DETAILS
SET description = :description, job_class_name = :class, is_durable = :durable, is_nonconcurrent = :exclusive,
    is_update_data = :persistent, requests_recovery = :recoverable, job_data = :data
WHERE sched_name = :sched AND job_group = :group AND job_name = :name

-- name: update-job-data
UPDATE QRTZ_JOB_DETAILS SET job_data = :data WHERE sched_name = :sched AND job_group = :group AND job_name = :name

-- name: job-columns
j.description AS job_description, j.job_class_name, j.is_durable, j.is_nonconcurrent,
j.requests_recovery, j.job_data AS job_detail_data

-- name: job
SELECT j.job_group, j.job_name, {job-columns} FROM QRTZ_JOB_DETAILS j WHERE sched_name = :sched AND job_group = :group AND job_name = :name

-- name: jobs-in-groups
SELECT j.job_group, j.job_name, {job-columns} FROM QRTZ_JOB_DETAILS j WHERE sched_name = :sched AND job_group = ANY (:groups::text[])

-- name: job-keys
SELECT job_group, job_name FROM QRTZ_JOB_DETAILS WHERE sched_name = :sched AND job_group = ANY (:groups::text[])

-- name: job-groups
SELECT DISTINCT job_group FROM QRTZ_JOB_DETAILS WHERE sched_name = :sched

-- name: count-jobs
SELECT count(*) FROM QRTZ_JOB_DETAILS WHERE sched_name = :sched

-- name: keep-jobs
SELECT j.* FROM unnest(:group::text[], :name::text[]) k (grp, name), LATERAL (
    SELECT job_group, job_name FROM QRTZ_JOB_DETAILS
    WHERE sched_name = :sched AND job_group = k.grp AND job_name = k.name FOR KEY SHARE) j

-- name: lock-jobs
SELECT j.* FROM unnest(:group::text[], :name::text[]) k (grp, name), LATERAL (
    SELECT job_group, job_name FROM QRTZ_JOB_DETAILS
    WHERE sched_name = :sched AND job_group = k.grp AND job_name = k.name AND (:evenDurable OR NOT is_durable)
    FOR UPDATE) j

-- name: delete-jobs-without-triggers
DELETE FROM QRTZ_JOB_DETAILS WHERE ctid = ANY (ARRAY(
    SELECT (SELECT ctid FROM QRTZ_JOB_DETAILS WHERE sched_name = :sched AND job_group = k.grp AND job_name = k.name)
    FROM unnest(:group::text[], :name::text[]) k (grp, name)
    WHERE NOT EXISTS (SELECT FROM QRTZ_TRIGGERS
                      WHERE sched_name = :sched AND job_group = k.grp AND job_name = k.name OFFSET 0)))
RETURNING job_group, job_name

-- name: hidden-trigger-of-jobs
-- For another connection than the one that deletes the jobs. The triggers that it saw are locked.
SELECT 1 FROM unnest(:group::text[], :name::text[]) k (grp, name), LATERAL (
    SELECT FROM QRTZ_TRIGGERS WHERE sched_name = :sched AND job_group = k.grp AND job_name = k.name
    FOR KEY SHARE SKIP LOCKED) t
LIMIT 1

-- name: fail-to-serialize
DO $$ BEGIN
    RAISE serialization_failure USING MESSAGE = 'could not serialize access due to a concurrent change of the schedule';
END $$

-- name: insert-calendar
INSERT INTO QRTZ_CALENDARS (sched_name, calendar_name, calendar) VALUES (:sched, :name, :calendar)
ON CONFLICT DO NOTHING

-- name: update-calendar
UPDATE QRTZ_CALENDARS SET calendar = :calendar WHERE sched_name = :sched AND calendar_name = :name

-- name: calendar
SELECT calendar FROM QRTZ_CALENDARS WHERE sched_name = :sched AND calendar_name = :name

-- name: calendar-names
SELECT calendar_name FROM QRTZ_CALENDARS WHERE sched_name = :sched

-- name: lock-calendar
SELECT calendar_name FROM QRTZ_CALENDARS WHERE sched_name = :sched AND calendar_name = :name FOR UPDATE

-- name: keep-calendar
SELECT calendar FROM QRTZ_CALENDARS WHERE sched_name = :sched AND calendar_name = :name FOR KEY SHARE

-- name: delete-calendar
DELETE FROM QRTZ_CALENDARS WHERE sched_name = :sched AND calendar_name = :name
