-- What metrics and the dashboard need beyond the history. Times are milliseconds since 1970.
-- For another table prefix, replace the default one throughout.

-- The attempts that ended in each minute of the last day. Each process writes rows of its own.
CREATE TABLE IF NOT EXISTS QRTZ_ACTIVITY (
    sched_name   varchar(120) NOT NULL,
    minute_start bigint NOT NULL,
    writer       varchar(36) NOT NULL,
    succeeded    bigint NOT NULL,
    failed       bigint NOT NULL,
    started      bigint NOT NULL, -- first attempts, whose lateness is counted
    lateness_sum bigint NOT NULL,
    lateness_max bigint NOT NULL,
    PRIMARY KEY (sched_name, minute_start, writer)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARACTER SET utf8mb4 /*!80017 COLLATE utf8mb4_0900_bin */ /*M! COLLATE utf8mb4_nopad_bin */;

-- The last success of each declared job, which may be older than the history.
CREATE TABLE IF NOT EXISTS QRTZ_LAST_SUCCESSES (
    sched_name varchar(120) NOT NULL,
    job_group  varchar(200) NOT NULL,
    job_name   varchar(200) NOT NULL,
    ended_at   bigint NOT NULL,
    PRIMARY KEY (sched_name, job_group, job_name)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARACTER SET utf8mb4 /*!80017 COLLATE utf8mb4_0900_bin */ /*M! COLLATE utf8mb4_nopad_bin */;

-- Who did what through the dashboard or its API.
CREATE TABLE IF NOT EXISTS QRTZ_ACTIONS (
    sched_name  varchar(120) NOT NULL,
    action_id   varchar(64) NOT NULL, -- derived from the idempotency key, if there is one
    acted_at    bigint NOT NULL,
    actor       varchar(200) NOT NULL,
    kind        varchar(16) NOT NULL,
    job_group   varchar(200) NOT NULL,
    job_name    varchar(200) NOT NULL,
    target      varchar(401),         -- a run's id or a trigger's name
    fingerprint varchar(64),          -- of the payload that a run was started with
    PRIMARY KEY (action_id, sched_name),
    INDEX quartet_by_time (acted_at),
    INDEX quartet_by_job (job_name, job_group, sched_name, acted_at),
    INDEX quartet_by_target (target)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARACTER SET utf8mb4 /*!80017 COLLATE utf8mb4_0900_bin */ /*M! COLLATE utf8mb4_nopad_bin */;

REPLACE INTO QRTZ_SCHEMA_VERSION VALUES (3);
