-- name: find-jobs
SELECT j.job_group, j.job_name FROM {keys} QRTZ_JOB_DETAILS j {by-key} WHERE {given-job}

-- name: insert-jobs
--> rows group name
{find-jobs};
--> if snapshot
--> rows group name
{read-kept-jobs};
--> others group name
--> new
INSERT INTO QRTZ_JOB_DETAILS (sched_name, job_group, job_name, description, job_class_name, is_durable, is_nonconcurrent,
                              is_update_data, requests_recovery, job_data)
VALUES [[(:sched, :group, :name, :description, :class, :durable, :exclusive, :persistent, :recoverable, :data)]];
{find-jobs}

-- name: update-job
-- The count comes from the SELECT: a driver may be set to count only rows whose values change.
--> result
--> keep
{find-jobs} FOR UPDATE;
UPDATE QRTZ_JOB_DETAILS {by-key}
SET description = :description, job_class_name = :class, is_durable = :durable, is_nonconcurrent = :exclusive,
    is_update_data = :persistent, requests_recovery = :recoverable, job_data = :data
WHERE sched_name = :sched AND job_group = :group AND job_name = :name

-- name: update-job-data
{find-jobs} FOR UPDATE;
UPDATE QRTZ_JOB_DETAILS {by-key} SET job_data = :data WHERE sched_name = :sched AND job_group = :group AND job_name = :name

-- name: job
--> latest
--> rows group name
SELECT j.job_group, j.job_name, {job-columns} FROM QRTZ_JOB_DETAILS j WHERE sched_name = :sched AND job_group = :group AND job_name = :name

-- name: jobs-in-groups
SELECT j.job_group, j.job_name, {job-columns} FROM QRTZ_JOB_DETAILS j WHERE sched_name = :sched AND job_group IN ([[:groups]])

-- name: job-keys
--> latest
--> rows group name
SELECT job_group, job_name FROM QRTZ_JOB_DETAILS WHERE sched_name = :sched AND job_group IN ([[:groups]])

-- name: job-groups
--> latest
--> rows group
SELECT DISTINCT job_group FROM QRTZ_JOB_DETAILS WHERE sched_name = :sched

-- name: read-kept-jobs
SELECT j.job_group, j.job_name FROM {keys} QRTZ_JOB_DETAILS j {by-bare-key} WHERE {given-job} {shared}

-- name: keep-jobs
{share-jobs};
{read-kept-jobs}

-- name: lock-jobs
--> latest
--> keep group name
{find-jobs} AND (:evenDurable OR NOT j.is_durable);
{own-jobs};
SELECT j.job_group, j.job_name FROM {keys} QRTZ_JOB_DETAILS j {by-bare-key}
WHERE {given-job} AND (:evenDurable OR NOT j.is_durable) FOR UPDATE

-- name: delete-jobs-without-triggers
--> unless snapshot
--> rows group name
{find-jobs} AND (SELECT 1 FROM QRTZ_TRIGGERS t {by-job}
                 WHERE t.sched_name = j.sched_name AND t.job_group = j.job_group AND t.job_name = j.job_name LIMIT 1) = 1;
--> if snapshot
{trigger-keys-of-jobs};
--> if snapshot
--> rows group name
SELECT t.job_group, t.job_name FROM {keys} QRTZ_TRIGGERS t {by-key} WHERE {given-trigger} {shared};
--> others group name
--> result
{find-jobs} FOR UPDATE;
DELETE FROM QRTZ_JOB_DETAILS WHERE sched_name = :sched AND job_group = :group AND job_name = :name

-- name: find-calendar
SELECT calendar_name FROM QRTZ_CALENDARS WHERE sched_name = :sched AND calendar_name = :name

-- name: insert-calendar
--> keep
{find-calendar};
--> if snapshot
--> keep
{find-calendar} {shared};
--> others
--> new
INSERT INTO QRTZ_CALENDARS (sched_name, calendar_name, calendar) VALUES (:sched, :name, :calendar)

-- name: update-calendar
--> result
--> keep
{find-calendar} FOR UPDATE;
UPDATE QRTZ_CALENDARS SET calendar = :calendar WHERE sched_name = :sched AND calendar_name = :name

-- name: lock-calendar
{own-calendar};
{find-calendar} FOR UPDATE

-- name: keep-calendar
{share-calendar};
{calendar} {shared}
