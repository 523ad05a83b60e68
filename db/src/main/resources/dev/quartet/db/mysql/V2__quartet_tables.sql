-- Quartet's own tables. Times are milliseconds since 1970 by the database's clock.
-- For another table prefix, replace the default one throughout.

-- The members of the cluster. A node's check-in is in the standard SCHEDULER_STATE table.
CREATE TABLE IF NOT EXISTS QRTZ_NODES (
    sched_name    varchar(120) NOT NULL,
    instance_name varchar(200) NOT NULL,
    token         varchar(36) NOT NULL, -- new with every join
    joined_at     bigint NOT NULL,
    timeout       bigint NOT NULL,      -- the silence after which peers may evict it
    threads       integer NOT NULL,     -- 0: it only schedules
    only_jobs     longtext,             -- one name a line; null: any job
    PRIMARY KEY (sched_name, instance_name)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARACTER SET utf8mb4 /*!80017 COLLATE utf8mb4_0900_bin */ /*M! COLLATE utf8mb4_nopad_bin */;

-- Paused jobs. An empty job name stands for the whole group.
CREATE TABLE IF NOT EXISTS QRTZ_PAUSED_JOBS (
    sched_name varchar(120) NOT NULL,
    job_group  varchar(200) NOT NULL,
    job_name   varchar(200) NOT NULL,
    PRIMARY KEY (sched_name, job_group, job_name)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARACTER SET utf8mb4 /*!80017 COLLATE utf8mb4_0900_bin */ /*M! COLLATE utf8mb4_nopad_bin */;

-- The progress of a row of FIRED_TRIGGERS, and the request to cancel it.
CREATE TABLE IF NOT EXISTS QRTZ_RUN_NOTES (
    entry_id     varchar(95) PRIMARY KEY,
    sched_name   varchar(120) NOT NULL,
    is_cancelled boolean NOT NULL DEFAULT false,
    percent      integer,
    message      longtext
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARACTER SET utf8mb4 /*!80017 COLLATE utf8mb4_0900_bin */ /*M! COLLATE utf8mb4_nopad_bin */;

-- The unique keys of unfinished runs.
CREATE TABLE IF NOT EXISTS QRTZ_RUN_KEYS (
    sched_name varchar(120) NOT NULL,
    job_name   varchar(200) NOT NULL,
    unique_key varchar(200) NOT NULL,
    run_id     varchar(36) NOT NULL,
    PRIMARY KEY (sched_name, job_name, unique_key)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARACTER SET utf8mb4 /*!80017 COLLATE utf8mb4_0900_bin */ /*M! COLLATE utf8mb4_nopad_bin */;

-- One row for each attempt that has ended.
CREATE TABLE IF NOT EXISTS QRTZ_HISTORY (
    run_id        varchar(36) NOT NULL,
    scheduled_at  bigint NOT NULL,
    started_at    bigint,           -- null: the job was never called
    ended_at      bigint NOT NULL,
    attempt       integer NOT NULL,
    is_last       boolean NOT NULL, -- no further attempt follows
    sched_name    varchar(120) NOT NULL,
    job_name      varchar(200) NOT NULL,
    job_group     varchar(200) NOT NULL,
    trigger_name  varchar(200),     -- null: the run was enqueued
    trigger_group varchar(200),
    instance_name varchar(200),
    outcome       varchar(16) NOT NULL,
    error         longtext,
    result        longtext,         -- JSON
    job_data      longblob,         -- the trigger's data, kept for a run that can be retried
    PRIMARY KEY (run_id, attempt, ended_at),
    INDEX quartet_by_time (outcome, sched_name, ended_at),
    INDEX quartet_by_job (job_name, job_group, sched_name, outcome, ended_at)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARACTER SET utf8mb4 /*!80017 COLLATE utf8mb4_0900_bin */ /*M! COLLATE utf8mb4_nopad_bin */;

-- The version of each job, trigger and calendar that was last applied from an application's code.
CREATE TABLE IF NOT EXISTS QRTZ_DECLARATIONS (
    sched_name     varchar(120) NOT NULL,
    kind           varchar(8) NOT NULL,
    item_group     varchar(200) NOT NULL,
    item_name      varchar(200) NOT NULL,
    fingerprint    varchar(64) NOT NULL,
    declared_at    bigint NOT NULL,
    start_time     bigint,
    end_time       bigint,
    job_data       longblob, -- a job's data as declared, before any run changed it
    orphaned_at    bigint,   -- since when no live node declares it
    next_fire_time bigint,   -- an orphaned trigger's next time, until it is declared again
    PRIMARY KEY (sched_name, kind, item_group, item_name)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARACTER SET utf8mb4 /*!80017 COLLATE utf8mb4_0900_bin */ /*M! COLLATE utf8mb4_nopad_bin */;

-- The versions that each member's code declares.
CREATE TABLE IF NOT EXISTS QRTZ_NODE_DECLARATIONS (
    sched_name  varchar(120) NOT NULL,
    token       varchar(36) NOT NULL,
    kind        varchar(8) NOT NULL,
    item_group  varchar(200) NOT NULL,
    item_name   varchar(200) NOT NULL,
    fingerprint varchar(64) NOT NULL,
    PRIMARY KEY (sched_name, token, kind, item_group, item_name)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARACTER SET utf8mb4 /*!80017 COLLATE utf8mb4_0900_bin */ /*M! COLLATE utf8mb4_nopad_bin */;

-- The scripts that have been applied, by Flyway or by hand.
CREATE TABLE IF NOT EXISTS QRTZ_SCHEMA_VERSION (
    version integer PRIMARY KEY
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARACTER SET utf8mb4 /*!80017 COLLATE utf8mb4_0900_bin */ /*M! COLLATE utf8mb4_nopad_bin */;

REPLACE INTO QRTZ_SCHEMA_VERSION VALUES (2);
