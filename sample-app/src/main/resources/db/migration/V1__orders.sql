-- Plain SQL that PostgreSQL and MariaDB both take. Their timestamp types differ, so
-- placed_at holds milliseconds since the epoch.
CREATE TABLE orders (
    id        VARCHAR(36)  NOT NULL PRIMARY KEY,
    email     VARCHAR(200) NOT NULL,
    cents     BIGINT       NOT NULL,
    status    VARCHAR(10)  NOT NULL,
    placed_at BIGINT       NOT NULL
);

CREATE INDEX orders_by_status ON orders (status, placed_at);
CREATE INDEX orders_by_email ON orders (email, status);
