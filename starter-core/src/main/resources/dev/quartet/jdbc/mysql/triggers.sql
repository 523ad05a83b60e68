-- name: reread-triggers
--> if snapshot
--> result
{read-triggers} FOR UPDATE

-- name: delete-triggers
DELETE t, s, c, p, b FROM {keys} QRTZ_TRIGGERS t {by-key} {trigger-details} WHERE {given-trigger}
