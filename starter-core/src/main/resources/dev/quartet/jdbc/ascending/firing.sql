-- For the index of what is due as MariaDB builds it before 10.8, and keeps it through an upgrade: with
-- ascending priorities. Asked for the order of claiming, the server would sort and lock the whole backlog.

-- name: candidates
SELECT t.trigger_group, t.trigger_name, {data-size} AS bytes, t.next_fire_time, t.priority
FROM {waiting} AND {runnable}

-- name: earliest
{candidates} AND t.next_fire_time BETWEEN :floor AND :now {in-time-order} LIMIT :limit FOR UPDATE SKIP LOCKED

-- name: claim-due
-- Among the earliest triggers, only those of the last time can have pushed aside a higher priority.
--> rows last lowest
{skipping} SELECT next_fire_time, min(priority) FROM ({earliest}) e GROUP BY next_fire_time ORDER BY next_fire_time DESC LIMIT 1;
--> rows group name bytes
{skipping} ({earliest})
UNION ({candidates} AND t.next_fire_time = :last AND t.priority > :lowest
       ORDER BY t.priority DESC LIMIT :limit FOR UPDATE SKIP LOCKED)
ORDER BY next_fire_time, priority DESC, trigger_group, trigger_name LIMIT :limit;
{read-claimed}
