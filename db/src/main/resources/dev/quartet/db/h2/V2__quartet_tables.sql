-- Quartet's own tables. Times are milliseconds since 1970 by the database's clock.
-- For another table prefix, replace the default one throughout.

-- The members of the cluster. A node's check-in is in the standard SCHEDULER_STATE table.
CREATE TABLE IF NOT EXISTS QRTZ_NODES (
    sched_name    varchar NOT NULL,
    instance_name varchar NOT NULL,
    token         varchar NOT NULL, -- new with every join
    joined_at     bigint NOT NULL,
    timeout       bigint NOT NULL,  -- the silence after which peers may evict it
    threads       integer NOT NULL, -- 0: it only schedules
    only_jobs     varchar,          -- one name a line; null: any job
    PRIMARY KEY (sched_name, instance_name)
);

-- Paused jobs. An empty job name stands for the whole group.
CREATE TABLE IF NOT EXISTS QRTZ_PAUSED_JOBS (
    sched_name varchar NOT NULL,
    job_group  varchar NOT NULL,
    job_name   varchar NOT NULL,
    PRIMARY KEY (sched_name, job_group, job_name)
);

-- The progress of a row of FIRED_TRIGGERS, and the request to cancel it.
CREATE TABLE IF NOT EXISTS QRTZ_RUN_NOTES (
    entry_id     varchar PRIMARY KEY,
    sched_name   varchar NOT NULL,
    is_cancelled boolean NOT NULL DEFAULT false,
    percent      integer,
    message      varchar
);

-- The unique keys of unfinished runs.
CREATE TABLE IF NOT EXISTS QRTZ_RUN_KEYS (
    sched_name varchar NOT NULL,
    job_name   varchar NOT NULL,
    unique_key varchar NOT NULL,
    run_id     varchar NOT NULL,
    PRIMARY KEY (sched_name, job_name, unique_key)
);

-- One row for each attempt that has ended.
CREATE TABLE IF NOT EXISTS QRTZ_HISTORY (
    run_id        varchar NOT NULL,
    scheduled_at  bigint NOT NULL,
    started_at    bigint,           -- null: the job was never called
    ended_at      bigint NOT NULL,
    attempt       integer NOT NULL,
    is_last       boolean NOT NULL, -- no further attempt follows
    sched_name    varchar NOT NULL,
    job_name      varchar NOT NULL,
    job_group     varchar NOT NULL,
    trigger_name  varchar,          -- null: the run was enqueued
    trigger_group varchar,
    instance_name varchar,
    outcome       varchar NOT NULL,
    error         varchar,
    result        varchar,          -- JSON
    job_data      varbinary,        -- the trigger's data, kept for a run that can be retried
    PRIMARY KEY (run_id, attempt, ended_at)
);

-- The version of each job, trigger and calendar that was last applied from an application's code.
CREATE TABLE IF NOT EXISTS QRTZ_DECLARATIONS (
    sched_name     varchar NOT NULL,
    kind           varchar NOT NULL,
    item_group     varchar NOT NULL,
    item_name      varchar NOT NULL,
    fingerprint    varchar NOT NULL,
    declared_at    bigint NOT NULL,
    start_time     bigint,
    end_time       bigint,
    job_data       varbinary, -- a job's data as declared, before any run changed it
    orphaned_at    bigint,    -- since when no live node declares it
    next_fire_time bigint,    -- an orphaned trigger's next time, until it is declared again
    PRIMARY KEY (sched_name, kind, item_group, item_name)
);

-- The versions that each member's code declares.
CREATE TABLE IF NOT EXISTS QRTZ_NODE_DECLARATIONS (
    sched_name  varchar NOT NULL,
    token       varchar NOT NULL,
    kind        varchar NOT NULL,
    item_group  varchar NOT NULL,
    item_name   varchar NOT NULL,
    fingerprint varchar NOT NULL,
    PRIMARY KEY (sched_name, token, kind, item_group, item_name)
);

-- The scripts that have been applied, by Flyway or by hand.
CREATE TABLE IF NOT EXISTS QRTZ_SCHEMA_VERSION (
    version integer PRIMARY KEY
);

-- Stands in for the shared locks that H2 lacks. No row is ever committed.
CREATE TABLE IF NOT EXISTS QRTZ_SHARED_LOCKS (
    id bigint PRIMARY KEY
);

CREATE INDEX IF NOT EXISTS IDX_QRTZ_H_BY_TIME ON QRTZ_HISTORY (outcome, sched_name, ended_at);
CREATE INDEX IF NOT EXISTS IDX_QRTZ_H_BY_JOB ON QRTZ_HISTORY (job_name, job_group, sched_name, outcome, ended_at);

MERGE INTO QRTZ_SCHEMA_VERSION VALUES (2);
