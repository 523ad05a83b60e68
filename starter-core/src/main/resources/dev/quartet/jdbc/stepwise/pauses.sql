-- name: read-group-mark
SELECT trigger_group FROM QRTZ_PAUSED_TRIGGER_GRPS WHERE sched_name = :sched AND trigger_group = :group

-- name: read-job-mark
SELECT job_group, job_name FROM QRTZ_PAUSED_JOBS WHERE sched_name = :sched AND job_group = :group AND job_name = :name

-- name: paused-trigger-groups
--> unless snapshot
--> result
SELECT trigger_group FROM QRTZ_PAUSED_TRIGGER_GRPS WHERE sched_name = :sched;
--> if snapshot
--> latest
--> rows group
SELECT trigger_group FROM QRTZ_PAUSED_TRIGGER_GRPS WHERE sched_name = :sched;
--> if snapshot
--> result
{read-group-mark} {shared}

-- name: keep-paused-trigger-groups
--> latest
--> rows group
SELECT trigger_group FROM QRTZ_PAUSED_TRIGGER_GRPS WHERE sched_name = :sched AND trigger_group IN ([[:groups]]);
{share-pauses};
{read-group-mark} {shared}

-- name: mark-trigger-group-paused
--> keep group
{read-group-mark};
--> if snapshot
--> keep group
{read-group-mark} {shared};
--> others group
--> new
INSERT INTO QRTZ_PAUSED_TRIGGER_GRPS (sched_name, trigger_group) VALUES (:sched, :group)

-- name: unmark-trigger-group
--> latest
--> keep group
{read-group-mark};
{own-pauses};
DELETE FROM QRTZ_PAUSED_TRIGGER_GRPS WHERE sched_name = :sched AND trigger_group = :group

-- name: paused-jobs
--> unless snapshot
--> result
SELECT job_group, job_name FROM QRTZ_PAUSED_JOBS WHERE sched_name = :sched;
--> if snapshot
--> latest
--> rows group name
SELECT job_group, job_name FROM QRTZ_PAUSED_JOBS WHERE sched_name = :sched;
--> if snapshot
--> result
{read-job-mark} {shared}

-- name: keep-paused-job-groups
--> latest
--> rows group name
SELECT job_group, job_name FROM QRTZ_PAUSED_JOBS WHERE sched_name = :sched AND job_group IN ([[:groups]]) AND job_name = '';
{share-pauses};
{read-job-mark} {shared}

-- name: mark-job-paused
--> keep group name
{read-job-mark};
--> if snapshot
--> keep group name
{read-job-mark} {shared};
--> others group name
--> new
INSERT INTO QRTZ_PAUSED_JOBS (sched_name, job_group, job_name) VALUES (:sched, :group, :name)

-- name: unmark-job
--> latest
--> keep group name
SELECT j.job_group, j.job_name FROM {keys} QRTZ_PAUSED_JOBS j {by-key} WHERE {given-job};
{own-pauses};
DELETE FROM QRTZ_PAUSED_JOBS WHERE sched_name = :sched AND job_group = :group AND job_name = :name
