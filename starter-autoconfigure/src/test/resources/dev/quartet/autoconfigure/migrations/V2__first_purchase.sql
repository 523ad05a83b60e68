INSERT INTO purchase VALUES (${first});
