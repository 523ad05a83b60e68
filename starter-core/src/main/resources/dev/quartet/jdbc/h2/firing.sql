-- name: in-time-order
-- H2 reads in the order of an index only if it is named from its first column on.
ORDER BY t.trigger_state, t.sched_name, t.next_fire_time

-- name: in-claim-order
-- Empty: with ORDER BY, a locking query sorts and locks all that is due. The index gives the order.

-- name: waiting
QRTZ_TRIGGERS t USE INDEX (IDX_QRTZ_T_DUE) WHERE t.trigger_state = 'WAITING' AND t.sched_name = :sched

-- name: address
t._ROWID_

-- name: advance-triggers
UPDATE QRTZ_TRIGGERS SET trigger_state = :state, next_fire_time = :next, prev_fire_time = :previous, start_time = :start
WHERE _ROWID_ = cast(:tid AS bigint)
