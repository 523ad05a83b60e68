-- What MySQL, MariaDB and H2 share. An entry here replaces PostgreSQL's of the same name; an entry
-- that is plain SQL needs no replacement. Their own folders override and complete this one.
--
-- An entry is a series of steps, separated by semicolons, that works on some rows. At first these
-- are the elements of the array parameters, or else a single row. A step runs once for each row if
-- it names one of their columns, and not at all when no rows are left.
--
--   [[...]]              is repeated for many rows in one statement, joined by commas or UNION ALL
--   [[AND ...]], [[OR ...]]  is repeated for each element of an array that is no column of the rows
--
-- Lines that start with an arrow direct the step that follows them:
--
--   rows a b    the query's first columns become the rows, as :a and :b
--   keep a b    only those rows stay that match the query's first columns; without names, all or none
--   others a b  the step gets those of the original rows that are not among the current ones
--   new         the INSERT skips duplicates, and only the rows that it stored stay
--   let f       sets the flag :f to whether the query found anything
--   if f        the step runs only with that flag, and with "unless f" only without it
--   result      the step's rows or its count are the entry's; otherwise the last step's are
--   latest      with the flag "snapshot", the query is repeated on another connection and the rows are united
--
-- The flag "snapshot" is set for writes in a caller's REPEATABLE READ transaction on MySQL. There
-- plain reads are out of date, and locking a row that does not exist locks the gap around it. So rows
-- are first found with "latest", and then locked by their whole key, which tells if they still exist.
--
-- Only a query can refuse to wait for a lock on MySQL. So a claim or a completion that changes a row
-- which an application may hold first locks it with one.

-- name: has-schema-version
SELECT count(*) FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_SCHEMA = :schema AND TABLE_NAME = :name

-- name: given-job
j.sched_name = :sched AND j.job_group = {given-group} AND j.job_name = {given-name}

-- name: given-trigger
t.sched_name = :sched AND t.trigger_group = {given-group} AND t.trigger_name = {given-name}
