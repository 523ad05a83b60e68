-- Gives tables from Quartz's own script the indexes that Quartet needs, without stopping a live cluster.
-- Quartet does this itself where it may migrate. By hand, run it outside a transaction; if it is cut
-- short, drop the index that it left invalid and run it again.
-- For another table prefix, replace the default one throughout.

CREATE INDEX CONCURRENTLY IF NOT EXISTS IDX_QRTZ_T_DUE ON QRTZ_TRIGGERS (sched_name, next_fire_time, priority DESC)
    WHERE trigger_state = 'WAITING';

CREATE INDEX CONCURRENTLY IF NOT EXISTS IDX_QRTZ_T_OF_JOB ON QRTZ_TRIGGERS (job_name, job_group, sched_name, next_fire_time);

CREATE INDEX CONCURRENTLY IF NOT EXISTS IDX_QRTZ_T_STUCK ON QRTZ_TRIGGERS (sched_name, trigger_state)
    WHERE trigger_state IN ('ACQUIRED', 'BLOCKED', 'PAUSED_BLOCKED', 'ERROR');

CREATE INDEX CONCURRENTLY IF NOT EXISTS IDX_QRTZ_FT_EXCLUSIVE ON QRTZ_FIRED_TRIGGERS (job_name, job_group, sched_name)
    WHERE is_nonconcurrent;
