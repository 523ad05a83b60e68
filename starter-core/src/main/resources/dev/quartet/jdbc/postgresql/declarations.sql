-- name: insert-declarations-lock
INSERT INTO QRTZ_LOCKS (sched_name, lock_name) VALUES (:sched, 'QUARTET_DECLARATIONS') ON CONFLICT DO NOTHING

-- name: lock-declarations
SELECT lock_name FROM QRTZ_LOCKS WHERE sched_name = :sched AND lock_name = 'QUARTET_DECLARATIONS' FOR UPDATE

-- name: declarations
SELECT * FROM QRTZ_DECLARATIONS WHERE sched_name = :sched

-- name: store-declaration
INSERT INTO QRTZ_DECLARATIONS (sched_name, kind, item_group, item_name, fingerprint, declared_at, start_time, end_time, job_data)
VALUES (:sched, :kind, :group, :name, :fingerprint, :now, :start, :end, :data)
ON CONFLICT (sched_name, kind, item_group, item_name) DO UPDATE
SET fingerprint = excluded.fingerprint, declared_at = excluded.declared_at, start_time = excluded.start_time,
    end_time = excluded.end_time, job_data = excluded.job_data

-- name: set-orphaned
UPDATE QRTZ_DECLARATIONS SET orphaned_at = :since, next_fire_time = :next
WHERE sched_name = :sched AND kind = :kind AND item_group = :group AND item_name = :name

-- name: delete-declaration
DELETE FROM QRTZ_DECLARATIONS WHERE sched_name = :sched AND kind = :kind AND item_group = :group AND item_name = :name

-- name: delete-declarations
DELETE FROM QRTZ_DECLARATIONS WHERE sched_name = :sched

-- name: announce-declarations
INSERT INTO QRTZ_NODE_DECLARATIONS (sched_name, token, kind, item_group, item_name, fingerprint)
SELECT :sched, :token, * FROM unnest(:kind::text[], :group::text[], :name::text[], :fingerprint::text[])
ON CONFLICT DO NOTHING

-- name: delete-declarations-of-former-nodes
DELETE FROM QRTZ_NODE_DECLARATIONS
WHERE sched_name = :sched AND token NOT IN (SELECT token FROM QRTZ_NODES WHERE sched_name = :sched)

-- name: declarations-of-peers
SELECT DISTINCT kind, item_group, item_name, fingerprint FROM QRTZ_NODE_DECLARATIONS
WHERE sched_name = :sched AND token = ANY (:tokens::text[])
