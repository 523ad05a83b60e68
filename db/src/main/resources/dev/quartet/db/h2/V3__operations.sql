-- What metrics and the dashboard need beyond the history. Times are milliseconds since 1970.
-- For another table prefix, replace the default one throughout.

-- The attempts that ended in each minute of the last day. Each process writes rows of its own.
CREATE TABLE IF NOT EXISTS QRTZ_ACTIVITY (
    sched_name   varchar NOT NULL,
    minute_start bigint NOT NULL,
    writer       varchar NOT NULL,
    succeeded    bigint NOT NULL,
    failed       bigint NOT NULL,
    started      bigint NOT NULL, -- first attempts, whose lateness is counted
    lateness_sum bigint NOT NULL,
    lateness_max bigint NOT NULL,
    PRIMARY KEY (sched_name, minute_start, writer)
);

-- The last success of each declared job, which may be older than the history.
CREATE TABLE IF NOT EXISTS QRTZ_LAST_SUCCESSES (
    sched_name varchar NOT NULL,
    job_group  varchar NOT NULL,
    job_name   varchar NOT NULL,
    ended_at   bigint NOT NULL,
    PRIMARY KEY (sched_name, job_group, job_name)
);

-- Who did what through the dashboard or its API.
CREATE TABLE IF NOT EXISTS QRTZ_ACTIONS (
    sched_name  varchar NOT NULL,
    action_id   varchar NOT NULL, -- derived from the idempotency key, if there is one
    acted_at    bigint NOT NULL,
    actor       varchar NOT NULL,
    kind        varchar NOT NULL,
    job_group   varchar NOT NULL,
    job_name    varchar NOT NULL,
    target      varchar,          -- a run's id or a trigger's name
    fingerprint varchar,          -- of the payload that a run was started with
    PRIMARY KEY (action_id, sched_name)
);

CREATE INDEX IF NOT EXISTS IDX_QRTZ_A_BY_TIME ON QRTZ_ACTIONS (acted_at);
CREATE INDEX IF NOT EXISTS IDX_QRTZ_A_BY_JOB ON QRTZ_ACTIONS (job_name, job_group, sched_name, acted_at);
CREATE INDEX IF NOT EXISTS IDX_QRTZ_A_BY_TARGET ON QRTZ_ACTIONS (target);

MERGE INTO QRTZ_SCHEMA_VERSION VALUES (3);
