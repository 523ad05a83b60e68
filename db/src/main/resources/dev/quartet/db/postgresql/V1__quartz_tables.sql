-- Quartz's standard tables, with Quartz's columns. Tables that exist already are kept as they are, and
-- are not locked: their indexes come from the scripts in ../postgresql-adoption.
-- For another table prefix, replace the default one throughout.
--
-- Where these differ from the tables of Quartz's own script:
--   * Keys compare as bytes (COLLATE "C"), which is cheaper and independent of the system's locales.
--   * The primary keys of jobs and triggers have the group before the name, so that they also serve
--     look-ups by group. Those of detail rows and firings begin with the column that differs most.
--   * There are no foreign keys. They would cost a look-up for each stored trigger and four for each
--     finished one. Quartet locks a job while it adds triggers, and deletes details with their trigger.

CREATE TABLE IF NOT EXISTS QRTZ_JOB_DETAILS (
    sched_name        varchar(120) COLLATE "C" NOT NULL,
    job_name          varchar(200) COLLATE "C" NOT NULL,
    job_group         varchar(200) COLLATE "C" NOT NULL,
    description       varchar(250),
    job_class_name    varchar(250) NOT NULL,
    is_durable        boolean NOT NULL,
    is_nonconcurrent  boolean NOT NULL,
    is_update_data    boolean NOT NULL,
    requests_recovery boolean NOT NULL,
    job_data          bytea,
    PRIMARY KEY (sched_name, job_group, job_name)
);

DO $$ BEGIN
    CREATE TABLE QRTZ_TRIGGERS (
        sched_name     varchar(120) COLLATE "C" NOT NULL,
        trigger_name   varchar(200) COLLATE "C" NOT NULL,
        trigger_group  varchar(200) COLLATE "C" NOT NULL,
        job_name       varchar(200) COLLATE "C" NOT NULL,
        job_group      varchar(200) COLLATE "C" NOT NULL,
        description    varchar(250),
        next_fire_time bigint,
        prev_fire_time bigint,
        priority       integer,
        trigger_state  varchar(16) NOT NULL,
        trigger_type   varchar(8) NOT NULL,
        start_time     bigint NOT NULL,
        end_time       bigint,
        calendar_name  varchar(200) COLLATE "C",
        misfire_instr  smallint,
        job_data       bytea,
        PRIMARY KEY (sched_name, trigger_group, trigger_name)
    );

    -- What is due, in the order of claiming.
    CREATE INDEX IDX_QRTZ_T_DUE ON QRTZ_TRIGGERS (sched_name, next_fire_time, priority DESC)
        WHERE trigger_state = 'WAITING';

    -- A job's triggers. The scheduler's name is not first, or a planner without statistics might use
    -- this index for look-ups by trigger key. The time spares a busy job long runs of equal keys.
    CREATE INDEX IDX_QRTZ_T_OF_JOB ON QRTZ_TRIGGERS (job_name, job_group, sched_name, next_fire_time);

    -- Triggers that need a repair or an operator. Normally empty.
    CREATE INDEX IDX_QRTZ_T_STUCK ON QRTZ_TRIGGERS (sched_name, trigger_state)
        WHERE trigger_state IN ('ACQUIRED', 'BLOCKED', 'PAUSED_BLOCKED', 'ERROR');
EXCEPTION WHEN duplicate_table THEN NULL;
END $$;

CREATE TABLE IF NOT EXISTS QRTZ_SIMPLE_TRIGGERS (
    sched_name      varchar(120) COLLATE "C" NOT NULL,
    trigger_name    varchar(200) COLLATE "C" NOT NULL,
    trigger_group   varchar(200) COLLATE "C" NOT NULL,
    repeat_count    bigint NOT NULL,
    repeat_interval bigint NOT NULL,
    times_triggered bigint NOT NULL,
    PRIMARY KEY (trigger_name, trigger_group, sched_name)
);

CREATE TABLE IF NOT EXISTS QRTZ_CRON_TRIGGERS (
    sched_name      varchar(120) COLLATE "C" NOT NULL,
    trigger_name    varchar(200) COLLATE "C" NOT NULL,
    trigger_group   varchar(200) COLLATE "C" NOT NULL,
    cron_expression varchar(120) NOT NULL,
    time_zone_id    varchar(80),
    PRIMARY KEY (trigger_name, trigger_group, sched_name)
);

CREATE TABLE IF NOT EXISTS QRTZ_SIMPROP_TRIGGERS (
    sched_name    varchar(120) COLLATE "C" NOT NULL,
    trigger_name  varchar(200) COLLATE "C" NOT NULL,
    trigger_group varchar(200) COLLATE "C" NOT NULL,
    str_prop_1    varchar(512),
    str_prop_2    varchar(512),
    str_prop_3    varchar(512),
    int_prop_1    integer,
    int_prop_2    integer,
    long_prop_1   bigint,
    long_prop_2   bigint,
    dec_prop_1    numeric(13, 4),
    dec_prop_2    numeric(13, 4),
    bool_prop_1   boolean,
    bool_prop_2   boolean,
    PRIMARY KEY (trigger_name, trigger_group, sched_name)
);

CREATE TABLE IF NOT EXISTS QRTZ_BLOB_TRIGGERS (
    sched_name    varchar(120) COLLATE "C" NOT NULL,
    trigger_name  varchar(200) COLLATE "C" NOT NULL,
    trigger_group varchar(200) COLLATE "C" NOT NULL,
    blob_data     bytea,
    PRIMARY KEY (trigger_name, trigger_group, sched_name)
);

CREATE TABLE IF NOT EXISTS QRTZ_CALENDARS (
    sched_name    varchar(120) COLLATE "C" NOT NULL,
    calendar_name varchar(200) COLLATE "C" NOT NULL,
    calendar      bytea NOT NULL,
    PRIMARY KEY (sched_name, calendar_name)
);

CREATE TABLE IF NOT EXISTS QRTZ_PAUSED_TRIGGER_GRPS (
    sched_name    varchar(120) COLLATE "C" NOT NULL,
    trigger_group varchar(200) COLLATE "C" NOT NULL,
    PRIMARY KEY (sched_name, trigger_group)
);

DO $$ BEGIN
    CREATE TABLE QRTZ_FIRED_TRIGGERS (
        sched_name        varchar(120) COLLATE "C" NOT NULL,
        entry_id          varchar(95) COLLATE "C" NOT NULL,
        trigger_name      varchar(200) COLLATE "C" NOT NULL,
        trigger_group     varchar(200) COLLATE "C" NOT NULL,
        instance_name     varchar(200) COLLATE "C" NOT NULL,
        fired_time        bigint NOT NULL,
        sched_time        bigint NOT NULL,
        priority          integer NOT NULL,
        state             varchar(16) NOT NULL,
        job_name          varchar(200) COLLATE "C",
        job_group         varchar(200) COLLATE "C",
        is_nonconcurrent  boolean,
        requests_recovery boolean,
        PRIMARY KEY (entry_id, sched_name)
    );

    -- The no-overlap jobs that are running.
    CREATE INDEX IDX_QRTZ_FT_EXCLUSIVE ON QRTZ_FIRED_TRIGGERS (job_name, job_group, sched_name)
        WHERE is_nonconcurrent;
EXCEPTION WHEN duplicate_table THEN NULL;
END $$;

CREATE TABLE IF NOT EXISTS QRTZ_SCHEDULER_STATE (
    sched_name        varchar(120) COLLATE "C" NOT NULL,
    instance_name     varchar(200) COLLATE "C" NOT NULL,
    last_checkin_time bigint NOT NULL,
    checkin_interval  bigint NOT NULL,
    PRIMARY KEY (sched_name, instance_name)
);

CREATE TABLE IF NOT EXISTS QRTZ_LOCKS (
    sched_name varchar(120) COLLATE "C" NOT NULL,
    lock_name  varchar(40) COLLATE "C" NOT NULL,
    PRIMARY KEY (sched_name, lock_name)
);
