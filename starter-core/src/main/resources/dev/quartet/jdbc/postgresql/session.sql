-- A statement starts at its "name" line. {a-name} includes another entry, and :sched is always bound.
--
-- Statements over many keys find each row in a correlated subquery and then address it by ctid.
-- A plain join would let the planner scan the table instead whenever its statistics say "empty",
-- which is the normal state of a queue just before a burst.

-- name: now
floor(extract(epoch FROM statement_timestamp()) * 1000)::bigint

-- name: begin
-- Everything here ends with the transaction, so nothing stays behind in a pooled connection.
SELECT set_config('application_name', :tag, true),
       set_config('lock_timeout', :lockMillis, true),
       set_config('statement_timeout', :statementMillis, true),
       set_config('idle_in_transaction_session_timeout', :idleMillis, true),
       set_config('enable_seqscan', 'off', true),
       set_config('enable_bitmapscan', 'off', true),
       set_config('enable_hashjoin', 'off', true),
       set_config('enable_mergejoin', 'off', true),
       set_config('jit', 'off', true),
       set_config('plan_cache_mode', 'force_generic_plan', true),
       current_setting('transaction_isolation') = 'read committed' AS read_committed

-- name: read-committed
SET TRANSACTION ISOLATION LEVEL READ COMMITTED

-- name: current-time
SELECT {now}

-- name: end-transactions
-- A frozen client can hold a transaction open where no timeout reaches, such as in the middle of a reply.
SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity
WHERE application_name = :tag AND usename = session_user AND pid <> pg_backend_pid()

-- name: has-schema-version
SELECT to_regclass(:table) IS NOT NULL

-- name: schema-version
SELECT coalesce(max(version), 0) FROM QRTZ_SCHEMA_VERSION

-- name: lock-migrations
SELECT pg_advisory_xact_lock(hashtext('quartet migrations')) FROM set_config('lock_timeout', '10min', true)

-- name: unlock-migrations
-- The lock has ended with its transaction.
SELECT 1

-- name: backend-pid
SELECT pg_backend_pid()

-- name: notify
SELECT pg_notify(:channel, :message)

-- name: forget-migration-settings
-- Flyway restores these two by setting them. Where that gave the default, it is no longer a setting of the session.
SELECT (SELECT set_config('search_path', NULL, false) FROM pg_settings WHERE name = 'search_path' AND setting = reset_val),
       (SELECT set_config('role', 'none', false) WHERE current_user = session_user)
