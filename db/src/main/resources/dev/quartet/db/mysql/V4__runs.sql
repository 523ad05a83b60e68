-- Runs get a table of their own. No existing table is locked or rewritten: nodes move the runs
-- that are stored as triggers in the background. Times are milliseconds since 1970.
-- For another table prefix, replace the default one throughout.

-- One row for each unfinished run.
CREATE TABLE IF NOT EXISTS QRTZ_RUNS (
    run_id         varchar(36) PRIMARY KEY,
    due_at         bigint NOT NULL,
    priority       integer NOT NULL,
    attempt        integer NOT NULL,
    failures       integer NOT NULL,      -- those that count against the job's retries
    recoveries     integer NOT NULL,
    scheduled_at   bigint,                -- when the first attempt was due; null during it
    claim_id       bigint,                -- this and the next three: only while RUNNING
    claimed_at     bigint,
    is_recoverable boolean,
    instance_name  varchar(200),
    state          varchar(16) NOT NULL,  -- QUEUED, RUNNING, or FOLLOWING its key's run
    sched_name     varchar(120) NOT NULL,
    job_group      varchar(200) NOT NULL,
    job_name       varchar(200) NOT NULL,
    trigger_group  varchar(200),          -- null: the run was enqueued
    trigger_name   varchar(200),
    unique_key     varchar(200),
    follower_id    varchar(36),           -- the run that gets the key next
    payload        longtext,              -- JSON
    context        longtext,              -- JSON
    job_data       longblob,              -- the data of the trigger that fired it
    -- The lanes. Each job and priority has a range, in the order of claiming.
    INDEX quartet_lanes (state, sched_name, job_group, job_name, priority, due_at, run_id)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARACTER SET utf8mb4 /*!80017 COLLATE utf8mb4_0900_bin */ /*M! COLLATE utf8mb4_nopad_bin */;

-- Jobs that were resumed during a pause of their group or of everything.
CREATE TABLE IF NOT EXISTS QRTZ_RESUMED_JOBS (
    sched_name varchar(120) NOT NULL,
    job_group  varchar(200) NOT NULL,
    job_name   varchar(200) NOT NULL,
    PRIMARY KEY (sched_name, job_group, job_name)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARACTER SET utf8mb4 /*!80017 COLLATE utf8mb4_0900_bin */ /*M! COLLATE utf8mb4_nopad_bin */;

-- For each script from this one on, the oldest version whose code can still start on the tables.
CREATE TABLE IF NOT EXISTS QRTZ_SCHEMA_COMPATIBILITY (
    version        integer PRIMARY KEY,
    oldest_version integer NOT NULL
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARACTER SET utf8mb4 /*!80017 COLLATE utf8mb4_0900_bin */ /*M! COLLATE utf8mb4_nopad_bin */;

REPLACE INTO QRTZ_SCHEMA_COMPATIBILITY VALUES (4, 4);
REPLACE INTO QRTZ_SCHEMA_VERSION VALUES (4);
