--liquibase formatted sql

--changeset shop:1
--preconditions onFail:HALT
--precondition-sql-check expectedResult:0 SELECT count(*) FROM pg_tables WHERE tablename LIKE 'qrtz%'
CREATE TABLE purchase (id int PRIMARY KEY);
