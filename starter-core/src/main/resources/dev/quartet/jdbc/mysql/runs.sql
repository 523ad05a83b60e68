-- name: in-end-order
ORDER BY ended_at

-- name: note-cancel
INSERT INTO QRTZ_RUN_NOTES (entry_id, sched_name, is_cancelled) VALUES (:id, :sched, TRUE)
ON DUPLICATE KEY UPDATE is_cancelled = TRUE

-- name: note-progress
INSERT INTO QRTZ_RUN_NOTES (entry_id, sched_name, percent, message) VALUES [[(:id, :sched, :percent, :message)]]
ON DUPLICATE KEY UPDATE percent = VALUES(percent), message = VALUES(message)

-- name: delete-attempts
DELETE t FROM ([[SELECT :run AS id, :attempt AS attempt, :ended AS ended]]) k STRAIGHT_JOIN QRTZ_HISTORY t {by-key}
WHERE t.run_id = {given-id} AND t.attempt = k.attempt AND t.ended_at = k.ended
