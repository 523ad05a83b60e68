-- Tables from Quartz's own script. With a table's name given, the catalogue opens only that table,
-- and compares the name as the server does.

-- name: of-given-table
table_schema = :schema AND table_name = :table

-- name: is-stock-table
SELECT 1 FROM information_schema.TABLES WHERE {of-given-table} AND (engine <> 'InnoDB'
    OR EXISTS (SELECT 1 FROM information_schema.REFERENTIAL_CONSTRAINTS WHERE constraint_schema = :schema AND table_name = :table)
    OR EXISTS (SELECT 1 FROM information_schema.COLUMNS WHERE {of-given-table}
               AND (collation_name NOT IN ('utf8mb4_0900_bin', 'utf8mb4_nopad_bin') OR data_type = 'blob'
                    OR character_maximum_length = 190)))

-- name: lacks-index
SELECT 1 FROM information_schema.TABLES WHERE {of-given-table}
  AND NOT EXISTS (SELECT 1 FROM information_schema.STATISTICS WHERE {of-given-table} AND index_name = :index)

-- name: referring-tables
SELECT DISTINCT table_name FROM information_schema.REFERENTIAL_CONSTRAINTS
WHERE constraint_schema = :schema AND referenced_table_name IN ([[:tables]]) AND table_name NOT IN ([[:tables]])

-- name: current-schema
SELECT database() FROM DUAL WHERE database() IS NOT NULL

-- name: live-check-ins
-- As stock Quartz judges: a node is alive for 7.5 s beyond its interval.
SELECT last_checkin_time FROM QRTZ_SCHEDULER_STATE WHERE last_checkin_time + checkin_interval + 7500 > {now}

-- name: hold-stock-back
-- Stock Quartz changes jobs and triggers only under this lock, and waits for it without harm.
--> rows scheduler
SELECT sched_name FROM QRTZ_LOCKS WHERE lock_name = 'TRIGGER_ACCESS';
SELECT 1 FROM QRTZ_LOCKS WHERE sched_name = :scheduler AND lock_name = 'TRIGGER_ACCESS' FOR UPDATE
