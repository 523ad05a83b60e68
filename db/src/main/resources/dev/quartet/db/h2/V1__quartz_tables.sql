-- Quartz's standard tables, with Quartz's columns. Tables that exist already are kept as they are.
-- Text has no length, because H2 counts an emoji as two characters. Quartet checks the lengths itself.
-- For another table prefix, replace the default one throughout.

CREATE TABLE IF NOT EXISTS QRTZ_JOB_DETAILS (
    sched_name        varchar NOT NULL,
    job_name          varchar NOT NULL,
    job_group         varchar NOT NULL,
    description       varchar,
    job_class_name    varchar NOT NULL,
    is_durable        boolean NOT NULL,
    is_nonconcurrent  boolean NOT NULL,
    is_update_data    boolean NOT NULL,
    requests_recovery boolean NOT NULL,
    job_data          varbinary,
    PRIMARY KEY (sched_name, job_group, job_name)
);

CREATE TABLE IF NOT EXISTS QRTZ_TRIGGERS (
    sched_name     varchar NOT NULL,
    trigger_name   varchar NOT NULL,
    trigger_group  varchar NOT NULL,
    job_name       varchar NOT NULL,
    job_group      varchar NOT NULL,
    description    varchar,
    next_fire_time bigint,
    prev_fire_time bigint,
    priority       integer,
    trigger_state  varchar NOT NULL,
    trigger_type   varchar NOT NULL,
    start_time     bigint NOT NULL,
    end_time       bigint,
    calendar_name  varchar,
    misfire_instr  smallint,
    job_data       varbinary,
    PRIMARY KEY (sched_name, trigger_group, trigger_name)
);

CREATE TABLE IF NOT EXISTS QRTZ_SIMPLE_TRIGGERS (
    sched_name      varchar NOT NULL,
    trigger_name    varchar NOT NULL,
    trigger_group   varchar NOT NULL,
    repeat_count    bigint NOT NULL,
    repeat_interval bigint NOT NULL,
    times_triggered bigint NOT NULL,
    PRIMARY KEY (sched_name, trigger_group, trigger_name)
);

CREATE TABLE IF NOT EXISTS QRTZ_CRON_TRIGGERS (
    sched_name      varchar NOT NULL,
    trigger_name    varchar NOT NULL,
    trigger_group   varchar NOT NULL,
    cron_expression varchar NOT NULL,
    time_zone_id    varchar,
    PRIMARY KEY (sched_name, trigger_group, trigger_name)
);

CREATE TABLE IF NOT EXISTS QRTZ_SIMPROP_TRIGGERS (
    sched_name    varchar NOT NULL,
    trigger_name  varchar NOT NULL,
    trigger_group varchar NOT NULL,
    str_prop_1    varchar,
    str_prop_2    varchar,
    str_prop_3    varchar,
    int_prop_1    integer,
    int_prop_2    integer,
    long_prop_1   bigint,
    long_prop_2   bigint,
    dec_prop_1    numeric(13, 4),
    dec_prop_2    numeric(13, 4),
    bool_prop_1   boolean,
    bool_prop_2   boolean,
    PRIMARY KEY (sched_name, trigger_group, trigger_name)
);

CREATE TABLE IF NOT EXISTS QRTZ_BLOB_TRIGGERS (
    sched_name    varchar NOT NULL,
    trigger_name  varchar NOT NULL,
    trigger_group varchar NOT NULL,
    blob_data     varbinary,
    PRIMARY KEY (sched_name, trigger_group, trigger_name)
);

CREATE TABLE IF NOT EXISTS QRTZ_CALENDARS (
    sched_name    varchar NOT NULL,
    calendar_name varchar NOT NULL,
    calendar      varbinary NOT NULL,
    PRIMARY KEY (sched_name, calendar_name)
);

CREATE TABLE IF NOT EXISTS QRTZ_PAUSED_TRIGGER_GRPS (
    sched_name    varchar NOT NULL,
    trigger_group varchar NOT NULL,
    PRIMARY KEY (sched_name, trigger_group)
);

CREATE TABLE IF NOT EXISTS QRTZ_FIRED_TRIGGERS (
    sched_name        varchar NOT NULL,
    entry_id          varchar NOT NULL,
    trigger_name      varchar NOT NULL,
    trigger_group     varchar NOT NULL,
    instance_name     varchar NOT NULL,
    fired_time        bigint NOT NULL,
    sched_time        bigint NOT NULL,
    priority          integer NOT NULL,
    state             varchar NOT NULL,
    job_name          varchar,
    job_group         varchar,
    is_nonconcurrent  boolean,
    requests_recovery boolean,
    PRIMARY KEY (sched_name, entry_id)
);

CREATE TABLE IF NOT EXISTS QRTZ_SCHEDULER_STATE (
    sched_name        varchar NOT NULL,
    instance_name     varchar NOT NULL,
    last_checkin_time bigint NOT NULL,
    checkin_interval  bigint NOT NULL,
    PRIMARY KEY (sched_name, instance_name)
);

CREATE TABLE IF NOT EXISTS QRTZ_LOCKS (
    sched_name varchar NOT NULL,
    lock_name  varchar NOT NULL,
    PRIMARY KEY (sched_name, lock_name)
);

CREATE INDEX IF NOT EXISTS IDX_QRTZ_T_DUE ON QRTZ_TRIGGERS (trigger_state, sched_name, next_fire_time, priority DESC);
CREATE INDEX IF NOT EXISTS IDX_QRTZ_T_OF_JOB ON QRTZ_TRIGGERS (job_name, job_group, sched_name);
CREATE INDEX IF NOT EXISTS IDX_QRTZ_FT_EXCLUSIVE ON QRTZ_FIRED_TRIGGERS (is_nonconcurrent, job_name, job_group, sched_name);
