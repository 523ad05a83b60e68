-- name: in-end-order
ORDER BY outcome, sched_name, ended_at

-- name: note-cancel
MERGE INTO QRTZ_RUN_NOTES (entry_id, sched_name, is_cancelled) VALUES (:id, :sched, TRUE)

-- name: note-progress
MERGE INTO QRTZ_RUN_NOTES (entry_id, sched_name, percent, message) VALUES (:id, :sched, :percent, :message)

-- name: delete-attempts
DELETE FROM QRTZ_HISTORY WHERE {given-attempt}
