-- name: keep-stock-out
SELECT lock_name FROM QRTZ_LOCKS WHERE sched_name = :sched AND lock_name = 'STATE_ACCESS' FOR UPDATE

-- name: share-trigger-access
-- H2 can't share it, so Quartet's transactions would queue for it even after the roll.
SELECT lock_name FROM QRTZ_LOCKS WHERE sched_name = :sched AND lock_name = 'TRIGGER_ACCESS' AND {stock-nodes} > 0 FOR UPDATE
