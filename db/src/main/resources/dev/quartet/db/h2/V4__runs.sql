-- Runs get a table of their own. No existing table is locked or rewritten: nodes move the runs
-- that are stored as triggers in the background. Times are milliseconds since 1970.
-- For another table prefix, replace the default one throughout.

-- One row for each unfinished run.
CREATE TABLE IF NOT EXISTS QRTZ_RUNS (
    run_id         varchar PRIMARY KEY,
    due_at         bigint NOT NULL,
    priority       integer NOT NULL,
    attempt        integer NOT NULL,
    failures       integer NOT NULL,      -- those that count against the job's retries
    recoveries     integer NOT NULL,
    scheduled_at   bigint,                -- when the first attempt was due; null during it
    claim_id       bigint,                -- this and the next three: only while RUNNING
    claimed_at     bigint,
    is_recoverable boolean,
    instance_name  varchar,
    state          varchar NOT NULL,      -- QUEUED, RUNNING, or FOLLOWING its key's run
    sched_name     varchar NOT NULL,
    job_group      varchar NOT NULL,
    job_name       varchar NOT NULL,
    trigger_group  varchar,               -- null: the run was enqueued
    trigger_name   varchar,
    unique_key     varchar,
    follower_id    varchar,               -- the run that gets the key next
    payload        varchar,               -- JSON
    context        varchar,               -- JSON
    job_data       varbinary              -- the data of the trigger that fired it
);

-- The lanes. Each job and priority has a range, in the order of claiming.
CREATE INDEX IF NOT EXISTS IDX_QRTZ_R_LANES
    ON QRTZ_RUNS (state, sched_name, job_group, job_name, priority, due_at, run_id);

-- Jobs that were resumed during a pause of their group or of everything.
CREATE TABLE IF NOT EXISTS QRTZ_RESUMED_JOBS (
    sched_name varchar NOT NULL,
    job_group  varchar NOT NULL,
    job_name   varchar NOT NULL,
    PRIMARY KEY (sched_name, job_group, job_name)
);

-- For each script from this one on, the oldest version whose code can still start on the tables.
CREATE TABLE IF NOT EXISTS QRTZ_SCHEMA_COMPATIBILITY (
    version        integer PRIMARY KEY,
    oldest_version integer NOT NULL
);

MERGE INTO QRTZ_SCHEMA_COMPATIBILITY VALUES (4, 4);
MERGE INTO QRTZ_SCHEMA_VERSION VALUES (4);
