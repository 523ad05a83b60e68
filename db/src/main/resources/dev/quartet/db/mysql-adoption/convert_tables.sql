-- Gives tables from Quartz's own script the definitions of mysql/V1__quartz_tables.sql. Every row stays.
-- If the script breaks off, go on from the statement that failed.
-- For another table prefix, replace the default one throughout.

-- 1. The foreign keys go, whatever they are named.

SET @change = (SELECT coalesce(concat('ALTER TABLE QRTZ_SIMPLE_TRIGGERS ', group_concat('DROP FOREIGN KEY `', constraint_name, '`')), 'DO 0')
    FROM information_schema.REFERENTIAL_CONSTRAINTS WHERE constraint_schema = database() AND table_name = 'QRTZ_SIMPLE_TRIGGERS');
PREPARE change_table FROM @change;
EXECUTE change_table;

SET @change = (SELECT coalesce(concat('ALTER TABLE QRTZ_CRON_TRIGGERS ', group_concat('DROP FOREIGN KEY `', constraint_name, '`')), 'DO 0')
    FROM information_schema.REFERENTIAL_CONSTRAINTS WHERE constraint_schema = database() AND table_name = 'QRTZ_CRON_TRIGGERS');
PREPARE change_table FROM @change;
EXECUTE change_table;

SET @change = (SELECT coalesce(concat('ALTER TABLE QRTZ_SIMPROP_TRIGGERS ', group_concat('DROP FOREIGN KEY `', constraint_name, '`')), 'DO 0')
    FROM information_schema.REFERENTIAL_CONSTRAINTS WHERE constraint_schema = database() AND table_name = 'QRTZ_SIMPROP_TRIGGERS');
PREPARE change_table FROM @change;
EXECUTE change_table;

SET @change = (SELECT coalesce(concat('ALTER TABLE QRTZ_BLOB_TRIGGERS ', group_concat('DROP FOREIGN KEY `', constraint_name, '`')), 'DO 0')
    FROM information_schema.REFERENTIAL_CONSTRAINTS WHERE constraint_schema = database() AND table_name = 'QRTZ_BLOB_TRIGGERS');
PREPARE change_table FROM @change;
EXECUTE change_table;

SET @change = (SELECT coalesce(concat('ALTER TABLE QRTZ_TRIGGERS ', group_concat('DROP FOREIGN KEY `', constraint_name, '`')), 'DO 0')
    FROM information_schema.REFERENTIAL_CONSTRAINTS WHERE constraint_schema = database() AND table_name = 'QRTZ_TRIGGERS');
PREPARE change_table FROM @change;
EXECUTE change_table;

DEALLOCATE PREPARE change_table;

-- 2. A trigger may name its job or calendar in another letter case, which is about to count.

UPDATE QRTZ_TRIGGERS t JOIN QRTZ_JOB_DETAILS j ON j.sched_name = t.sched_name AND j.job_name = t.job_name AND j.job_group = t.job_group
SET t.job_name = j.job_name, t.job_group = j.job_group
WHERE hex(t.job_name) <> hex(j.job_name) OR hex(t.job_group) <> hex(j.job_group);

UPDATE QRTZ_FIRED_TRIGGERS t JOIN QRTZ_JOB_DETAILS j ON j.sched_name = t.sched_name AND j.job_name = t.job_name AND j.job_group = t.job_group
SET t.job_name = j.job_name, t.job_group = j.job_group
WHERE hex(t.job_name) <> hex(j.job_name) OR hex(t.job_group) <> hex(j.job_group);

UPDATE QRTZ_TRIGGERS t JOIN QRTZ_CALENDARS c ON c.sched_name = t.sched_name AND c.calendar_name = t.calendar_name
SET t.calendar_name = c.calendar_name
WHERE hex(t.calendar_name) <> hex(c.calendar_name);

-- 3. Each of these copies its table, and writes to that table wait meanwhile.

ALTER TABLE QRTZ_JOB_DETAILS ENGINE = InnoDB, ROW_FORMAT = DYNAMIC,
    MODIFY job_name varchar(200) NOT NULL, MODIFY job_group varchar(200) NOT NULL, MODIFY job_data longblob,
    DROP PRIMARY KEY, ADD PRIMARY KEY (sched_name, job_group, job_name),
    CONVERT TO CHARACTER SET utf8mb4 /*!80017 COLLATE utf8mb4_0900_bin */ /*M! COLLATE utf8mb4_nopad_bin */;

ALTER TABLE QRTZ_TRIGGERS ENGINE = InnoDB, ROW_FORMAT = DYNAMIC,
    MODIFY trigger_name varchar(200) NOT NULL, MODIFY trigger_group varchar(200) NOT NULL,
    MODIFY job_name varchar(200) NOT NULL, MODIFY job_group varchar(200) NOT NULL, MODIFY calendar_name varchar(200),
    MODIFY job_data longblob, DROP PRIMARY KEY, ADD PRIMARY KEY (sched_name, trigger_group, trigger_name),
    CONVERT TO CHARACTER SET utf8mb4 /*!80017 COLLATE utf8mb4_0900_bin */ /*M! COLLATE utf8mb4_nopad_bin */;

ALTER TABLE QRTZ_SIMPLE_TRIGGERS ENGINE = InnoDB, ROW_FORMAT = DYNAMIC,
    MODIFY trigger_name varchar(200) NOT NULL, MODIFY trigger_group varchar(200) NOT NULL,
    CONVERT TO CHARACTER SET utf8mb4 /*!80017 COLLATE utf8mb4_0900_bin */ /*M! COLLATE utf8mb4_nopad_bin */;

ALTER TABLE QRTZ_CRON_TRIGGERS ENGINE = InnoDB, ROW_FORMAT = DYNAMIC,
    MODIFY trigger_name varchar(200) NOT NULL, MODIFY trigger_group varchar(200) NOT NULL,
    CONVERT TO CHARACTER SET utf8mb4 /*!80017 COLLATE utf8mb4_0900_bin */ /*M! COLLATE utf8mb4_nopad_bin */;

ALTER TABLE QRTZ_SIMPROP_TRIGGERS ENGINE = InnoDB, ROW_FORMAT = DYNAMIC,
    MODIFY trigger_name varchar(200) NOT NULL, MODIFY trigger_group varchar(200) NOT NULL,
    CONVERT TO CHARACTER SET utf8mb4 /*!80017 COLLATE utf8mb4_0900_bin */ /*M! COLLATE utf8mb4_nopad_bin */;

ALTER TABLE QRTZ_BLOB_TRIGGERS ENGINE = InnoDB, ROW_FORMAT = DYNAMIC,
    MODIFY trigger_name varchar(200) NOT NULL, MODIFY trigger_group varchar(200) NOT NULL, MODIFY blob_data longblob,
    CONVERT TO CHARACTER SET utf8mb4 /*!80017 COLLATE utf8mb4_0900_bin */ /*M! COLLATE utf8mb4_nopad_bin */;

ALTER TABLE QRTZ_CALENDARS ENGINE = InnoDB, ROW_FORMAT = DYNAMIC,
    MODIFY calendar_name varchar(200) NOT NULL, MODIFY calendar longblob NOT NULL,
    CONVERT TO CHARACTER SET utf8mb4 /*!80017 COLLATE utf8mb4_0900_bin */ /*M! COLLATE utf8mb4_nopad_bin */;

ALTER TABLE QRTZ_PAUSED_TRIGGER_GRPS ENGINE = InnoDB, ROW_FORMAT = DYNAMIC,
    MODIFY trigger_group varchar(200) NOT NULL,
    CONVERT TO CHARACTER SET utf8mb4 /*!80017 COLLATE utf8mb4_0900_bin */ /*M! COLLATE utf8mb4_nopad_bin */;

ALTER TABLE QRTZ_FIRED_TRIGGERS ENGINE = InnoDB, ROW_FORMAT = DYNAMIC,
    MODIFY trigger_name varchar(200) NOT NULL, MODIFY trigger_group varchar(200) NOT NULL,
    MODIFY instance_name varchar(200) NOT NULL, MODIFY job_name varchar(200), MODIFY job_group varchar(200),
    CONVERT TO CHARACTER SET utf8mb4 /*!80017 COLLATE utf8mb4_0900_bin */ /*M! COLLATE utf8mb4_nopad_bin */;

ALTER TABLE QRTZ_SCHEDULER_STATE ENGINE = InnoDB, ROW_FORMAT = DYNAMIC,
    MODIFY instance_name varchar(200) NOT NULL,
    CONVERT TO CHARACTER SET utf8mb4 /*!80017 COLLATE utf8mb4_0900_bin */ /*M! COLLATE utf8mb4_nopad_bin */;

ALTER TABLE QRTZ_LOCKS ENGINE = InnoDB, ROW_FORMAT = DYNAMIC,
    CONVERT TO CHARACTER SET utf8mb4 /*!80017 COLLATE utf8mb4_0900_bin */ /*M! COLLATE utf8mb4_nopad_bin */;

-- 4. The indexes are built while the tables are in use.

ALTER TABLE QRTZ_JOB_DETAILS ADD UNIQUE INDEX quartet_bare_key (job_name, job_group, sched_name), LOCK = NONE;

ALTER TABLE QRTZ_TRIGGERS ADD INDEX quartet_by_time (trigger_state, sched_name, next_fire_time, priority DESC), LOCK = NONE;

ALTER TABLE QRTZ_TRIGGERS ADD INDEX quartet_by_job (job_name, job_group, sched_name), LOCK = NONE;

ALTER TABLE QRTZ_FIRED_TRIGGERS ADD INDEX quartet_exclusive (is_nonconcurrent, job_name, job_group, sched_name), LOCK = NONE;
