-- H2 runs in the application's process, where a statement for each key costs little.

-- name: now
cast(floor(extract(EPOCH FROM current_timestamp) * 1000) AS bigint)

-- name: begin
SET @quartet_lock_wait = lock_timeout();
SET LOCK_TIMEOUT :lockMillis

-- name: end
SET LOCK_TIMEOUT @quartet_lock_wait

-- name: has-schema-version
SELECT count(*) FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_SCHEMA = :schema AND upper(TABLE_NAME) = upper(:name)

-- name: given-group
:group

-- name: given-name
:name

-- name: given-id
:id

-- name: then
JOIN

-- name: true
TRUE

-- name: replace
MERGE INTO

-- name: delete
DELETE

-- H2 needs none of these.
-- name: read-committed
-- name: end-transactions
-- name: lock-migrations
-- name: unlock-migrations
-- name: keys
-- name: ids
-- name: by-key
-- name: by-bare-key
-- name: by-time
-- name: by-job
-- name: by-exclusive
-- name: shared
-- name: skipping
-- name: reread-triggers

-- H2 has no shared locks. In their place each thing has 64 ids in SHARED_LOCKS: to share it, a
-- session takes one of them, and to own it, all. An id that was inserted and deleted again stays
-- locked until the transaction ends.

-- name: lock
MERGE INTO QRTZ_SHARED_LOCKS SELECT slot + 64 * ora_hash(concat_ws('/', :sched,

-- name: one-slot
)) FROM (VALUES (mod(session_id(), 64))) r (slot);
DELETE FROM QRTZ_SHARED_LOCKS

-- name: all-slots
)) FROM system_range(0, 63) r (slot);
DELETE FROM QRTZ_SHARED_LOCKS

-- name: share-node
{lock} 'node', :node {one-slot}

-- name: own-node
{lock} 'node', :node {all-slots}

-- name: share-jobs
{lock} 'job', :group, :name {one-slot}

-- name: share-job-of-runs
{lock} 'job', :jobGroup, :jobName {one-slot}

-- name: own-jobs
{lock} 'job', :group, :name {all-slots}

-- name: share-calendar
{lock} 'calendar', :name {one-slot}

-- name: own-calendar
{lock} 'calendar', :name {all-slots}

-- name: share-pauses
{lock} 'pauses' {one-slot}

-- name: share-pauses-of-runs
--> if paused
{share-pauses}

-- name: own-pauses
{lock} 'pauses' {all-slots}
