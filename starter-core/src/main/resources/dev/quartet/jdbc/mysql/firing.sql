-- name: in-time-order
-- With the index's constant columns named too, MariaDB would sort, and so lock, all that is due.
ORDER BY t.next_fire_time

-- name: in-claim-order
{in-time-order}, t.priority DESC

-- name: has-ascending-priorities
SELECT 1 FROM information_schema.STATISTICS
WHERE {of-given-table} AND index_name = 'quartet_by_time' AND seq_in_index = 4 AND collation = 'A'

-- name: address
concat(lpad(char_length(t.trigger_group), 3, '0'), t.trigger_group, t.trigger_name)

-- name: advance-triggers
UPDATE ([[SELECT :tid AS tid, :state AS state, :next AS next_time, :previous AS previous_time, :start AS start_time]]) k
STRAIGHT_JOIN QRTZ_TRIGGERS t {by-key}
SET t.trigger_state = k.state, t.next_fire_time = k.next_time, t.prev_fire_time = k.previous_time, t.start_time = k.start_time
WHERE t.sched_name = :sched AND t.trigger_group = convert(substring(k.tid, 4, left(k.tid, 3)) USING utf8mb4) {exact}
  AND t.trigger_name = convert(substring(k.tid, 4 + left(k.tid, 3)) USING utf8mb4) {exact}
