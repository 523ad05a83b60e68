-- name: in-time-order
-- H2 reads in the order of an index only if it is named from its first column on.
ORDER BY t.trigger_state, t.sched_name, t.next_fire_time

-- name: address
t._ROWID_

-- name: advance-triggers
UPDATE QRTZ_TRIGGERS SET trigger_state = :state, next_fire_time = :next, prev_fire_time = :previous, start_time = :start
WHERE _ROWID_ = cast(:tid AS bigint)
