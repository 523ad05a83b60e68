-- name: address
t._ROWID_

-- name: advance-triggers
UPDATE QRTZ_TRIGGERS SET trigger_state = :state, next_fire_time = :next, prev_fire_time = :previous, start_time = :start
WHERE _ROWID_ = cast(:tid AS bigint)
