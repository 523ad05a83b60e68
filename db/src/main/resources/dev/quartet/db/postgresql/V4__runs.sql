-- Runs get a table of their own. No existing table is locked or rewritten: nodes move the runs
-- that are stored as triggers in the background. Times are milliseconds since 1970.
-- For another table prefix, replace the default one throughout.

-- One row for each unfinished run.
CREATE TABLE IF NOT EXISTS QRTZ_RUNS (
    run_id         uuid PRIMARY KEY,
    due_at         bigint NOT NULL,
    priority       integer NOT NULL,
    attempt        integer NOT NULL,
    failures       integer NOT NULL,                 -- those that count against the job's retries
    recoveries     integer NOT NULL,
    scheduled_at   bigint,                           -- when the first attempt was due; null during it
    claim_id       bigint,                           -- this and the next three: only while RUNNING
    claimed_at     bigint,
    is_recoverable boolean,
    instance_name  varchar(200) COLLATE "C",
    state          varchar(16) COLLATE "C" NOT NULL, -- QUEUED, RUNNING, or FOLLOWING its key's run
    sched_name     varchar(120) COLLATE "C" NOT NULL,
    job_group      varchar(200) COLLATE "C" NOT NULL,
    job_name       varchar(200) COLLATE "C" NOT NULL,
    trigger_group  varchar(200) COLLATE "C",         -- null: the run was enqueued
    trigger_name   varchar(200) COLLATE "C",
    unique_key     varchar(200) COLLATE "C",
    follower_id    varchar(36) COLLATE "C",          -- the run that gets the key next
    payload        text,                             -- JSON
    context        text,                             -- JSON
    job_data       bytea                             -- the data of the trigger that fired it
);

-- The lanes. Each job and priority has a range, in the order of claiming. The condition
-- keeps a planner without statistics from using this index for look-ups by id.
CREATE INDEX IF NOT EXISTS IDX_QRTZ_R_LANES
    ON QRTZ_RUNS (state, sched_name, job_group, job_name, priority, due_at, run_id) WHERE state IS NOT NULL;

-- Jobs that were resumed during a pause of their group or of everything.
CREATE TABLE IF NOT EXISTS QRTZ_RESUMED_JOBS (
    sched_name varchar(120) COLLATE "C" NOT NULL,
    job_group  varchar(200) COLLATE "C" NOT NULL,
    job_name   varchar(200) COLLATE "C" NOT NULL,
    PRIMARY KEY (sched_name, job_group, job_name)
);

-- For each script from this one on, the oldest version whose code can still start on the tables.
CREATE TABLE IF NOT EXISTS QRTZ_SCHEMA_COMPATIBILITY (
    version        integer PRIMARY KEY,
    oldest_version integer NOT NULL
);

INSERT INTO QRTZ_SCHEMA_COMPATIBILITY VALUES (4, 4) ON CONFLICT DO NOTHING;
INSERT INTO QRTZ_SCHEMA_VERSION VALUES (4) ON CONFLICT DO NOTHING;
