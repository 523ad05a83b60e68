-- name: keep-stock-out
SELECT lock_name FROM QRTZ_LOCKS WHERE sched_name = :sched AND lock_name = 'STATE_ACCESS' {shared}

-- name: share-trigger-access
SELECT lock_name FROM QRTZ_LOCKS WHERE sched_name = :sched AND lock_name = 'TRIGGER_ACCESS' {shared}
