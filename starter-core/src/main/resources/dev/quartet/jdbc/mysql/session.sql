-- MySQL and MariaDB. Where they differ, each skips the other's executable comment.
--
-- InnoDB locks every row that a locking statement reads, so each one names its index. Statements over
-- many keys join from a table of those keys; with an IN list, a small table would be scanned.

-- name: now
(timestampdiff(MICROSECOND, '1970-01-01 00:00:00', utc_timestamp(3)) DIV 1000)

-- name: begin
-- Lock waits are whole seconds. A short one is none at all on MariaDB. MySQL's shortest is one second,
-- so there such a transaction's locking queries also get NOWAIT.
-- The named lock marks the connection as the node's. The timeouts end it if the node freezes.
SET @quartet_lock_wait = @@session.innodb_lock_wait_timeout, @quartet_table_wait = @@session.lock_wait_timeout,
    @quartet_idle = @@session.wait_timeout, @quartet_read = @@session.net_read_timeout,
    @quartet_write = @@session.net_write_timeout,
    @quartet_tag = :tag, @quartet_tagged = get_lock(concat(:tag, ' ', connection_id()), 0),
    SESSION innodb_lock_wait_timeout = greatest((:lockMillis + 900) DIV 1000, 0 /*!80000 + 1 */),
    SESSION lock_wait_timeout = (:lockMillis + 999) DIV 1000, SESSION wait_timeout = :idleMillis DIV 1000,
    SESSION net_read_timeout = :idleMillis DIV 1000, SESSION net_write_timeout = :idleMillis DIV 1000;
{read-committed}

-- name: end
SET SESSION innodb_lock_wait_timeout = @quartet_lock_wait, SESSION lock_wait_timeout = @quartet_table_wait,
    SESSION wait_timeout = @quartet_idle, SESSION net_read_timeout = @quartet_read,
    SESSION net_write_timeout = @quartet_write, @quartet_tagged = release_lock(concat(@quartet_tag, ' ', connection_id()))

-- name: end-transactions
-- Any user may see and end its own connections.
--> rows connection
SELECT id FROM information_schema.PROCESSLIST
WHERE is_used_lock(concat(:tag, ' ', id)) = id AND id <> connection_id() AND user = substring_index(user(), '@', 1);
KILL CONNECTION :connection

-- name: migration-lock
left(concat('quartet ', :schema), 64)

-- name: lock-migrations
SELECT get_lock({migration-lock}, 600)

-- name: unlock-migrations
SELECT release_lock({migration-lock})

-- name: exact
-- A parameter has the character set of the connection, so it is converted before it gets this.
/*!80017 COLLATE utf8mb4_0900_bin */ /*M! COLLATE utf8mb4_nopad_bin */

-- name: keys
([[SELECT :group AS grp, :name AS name]]) k STRAIGHT_JOIN

-- name: given-group
convert(k.grp USING utf8mb4) {exact}

-- name: given-name
convert(k.name USING utf8mb4) {exact}

-- name: ids
([[SELECT :id AS id]]) k STRAIGHT_JOIN

-- name: given-id
convert(k.id USING utf8mb4) {exact}

-- name: then
STRAIGHT_JOIN

-- name: by-key
FORCE INDEX (PRIMARY)

-- name: by-bare-key
-- A shared lock that reads nothing but this index stays on it. That keeps the job from being deleted,
-- but not from being updated or claimed.
FORCE INDEX (quartet_bare_key)

-- name: by-time
FORCE INDEX (quartet_by_time)

-- name: by-job
FORCE INDEX (quartet_by_job)

-- name: by-exclusive
FORCE INDEX (quartet_exclusive)

-- name: true
'1'

-- name: shared
/*M! LOCK IN SHARE MODE */ /*!80000 FOR SHARE */

-- name: skipping
-- With a lock wait of 0, MariaDB fails the transaction where it should skip a row.
/*M! SET STATEMENT innodb_lock_wait_timeout = 1 FOR */

-- name: replace
REPLACE INTO

-- name: delete
DELETE t

-- These stand in for shared locks on H2, and are empty here.
-- name: share-node
-- name: own-node
-- name: share-jobs
-- name: share-job-of-runs
-- name: own-jobs
-- name: share-calendar
-- name: own-calendar
-- name: share-pauses
-- name: share-pauses-of-runs
-- name: own-pauses
