package dev.quartet.sample.cluster;

import java.time.Instant;
import java.util.List;

import javax.sql.DataSource;

import org.springframework.jdbc.core.simple.JdbcClient;

/** What the jobs say they did. The table has no key, so it takes duplicates. */
final class Ledger {

	private final JdbcClient jdbc;

	Ledger(DataSource dataSource) {
		this.jdbc = JdbcClient.create(dataSource);
	}

	void create() {
		jdbc.sql("CREATE TABLE ledger (job VARCHAR(20), due_at BIGINT, started_at BIGINT, node VARCHAR(20))").update();
	}

	void write(Entry entry) {
		jdbc.sql("INSERT INTO ledger VALUES (:job, :dueAt, :startedAt, :node)").paramSource(entry).update();
	}

	long jobsThatReached(long dueAt) {
		return jdbc.sql("SELECT COUNT(DISTINCT job) FROM ledger WHERE due_at >= ?")
			.param(dueAt)
			.query(Long.class)
			.single();
	}

	List<Entry> entries() {
		return jdbc.sql("SELECT * FROM ledger ORDER BY due_at, job").query(Entry.class).list();
	}

	record Entry(String job, long dueAt, long startedAt, String node) {

		String firing() {
			return job + " at " + Instant.ofEpochMilli(dueAt);
		}

		long lateness() {
			return startedAt - dueAt;
		}

	}

}
