-- name: insert-declarations-lock
--> keep
SELECT 1 FROM QRTZ_LOCKS WHERE sched_name = :sched AND lock_name = 'QUARTET_DECLARATIONS';
--> others
--> new
INSERT INTO QRTZ_LOCKS (sched_name, lock_name) VALUES (:sched, 'QUARTET_DECLARATIONS')

-- name: store-declaration
--> keep
SELECT 1 FROM QRTZ_DECLARATIONS
WHERE sched_name = :sched AND kind = :kind AND item_group = :group AND item_name = :name FOR UPDATE;
UPDATE QRTZ_DECLARATIONS SET fingerprint = :fingerprint, declared_at = :now, start_time = :start, end_time = :end, job_data = :data
WHERE sched_name = :sched AND kind = :kind AND item_group = :group AND item_name = :name;
--> others
INSERT INTO QRTZ_DECLARATIONS (sched_name, kind, item_group, item_name, fingerprint, declared_at, start_time, end_time, job_data)
VALUES (:sched, :kind, :group, :name, :fingerprint, :now, :start, :end, :data)

-- name: announce-declarations
--> keep kind group name
SELECT kind, item_group, item_name FROM QRTZ_NODE_DECLARATIONS WHERE sched_name = :sched AND token = :token;
--> others kind group name
INSERT INTO QRTZ_NODE_DECLARATIONS (sched_name, token, kind, item_group, item_name, fingerprint)
VALUES [[(:sched, :token, :kind, :group, :name, :fingerprint)]]

-- name: delete-declarations-of-former-nodes
-- As one DELETE, it would lock the nodes' rows.
--> rows former
SELECT DISTINCT token FROM QRTZ_NODE_DECLARATIONS
WHERE sched_name = :sched AND token NOT IN (SELECT token FROM QRTZ_NODES WHERE sched_name = :sched);
DELETE FROM QRTZ_NODE_DECLARATIONS WHERE sched_name = :sched AND token = :former

-- name: declarations-of-peers
SELECT DISTINCT kind, item_group, item_name, fingerprint FROM QRTZ_NODE_DECLARATIONS
WHERE sched_name = :sched AND token IN ([[:tokens]])
