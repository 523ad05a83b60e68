package dev.quartet.benchmarks;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

import javax.sql.DataSource;

import com.zaxxer.hikari.HikariDataSource;
import dev.quartet.testbed.Database;

import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.RowCallbackHandler;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/**
 * A fresh database for one trial, and the ledger of what ran in it.
 */
final class Arena implements AutoCloseable {

	/** Every node of every system has this many threads for jobs. */
	static final int THREADS = 20;

	private final Database database;

	private final Ledger ledger;

	private final SingleConnectionDataSource connection;

	private final JdbcTemplate sql;

	private final List<HikariDataSource> pools = new ArrayList<>();

	Arena(Database database, Ledger ledger) {
		this.database = database;
		this.ledger = ledger;
		this.connection = new SingleConnectionDataSource(database.url(), database.username(), database.password(),
				true);
		this.sql = new JdbcTemplate(connection);
		sql.execute("CREATE SCHEMA bench; CREATE EXTENSION pg_stat_statements SCHEMA bench");
		sql.execute("SET pg_stat_statements.track = none");
	}

	Database database() {
		return database;
	}

	Ledger ledger() {
		return ledger;
	}

	/** Returns a connection whose statements are not counted. */
	JdbcTemplate sql() {
		return sql;
	}

	long number(String query) {
		return Objects.requireNonNull(sql.queryForObject(query, Long.class));
	}

	/** Returns a pool for one node of a peer, with a connection for every thread. */
	DataSource newPool() {
		HikariDataSource pool = new HikariDataSource();
		pool.setJdbcUrl(database.url());
		pool.setUsername(database.username());
		pool.setPassword(database.password());
		pool.setMaximumPoolSize(THREADS + 5);
		pools.add(pool);
		return pool;
	}

	void resetStatements() {
		sql.execute("SELECT bench.pg_stat_statements_reset()");
	}

	/** Returns the statements since the reset, BEGIN and COMMIT among them. */
	long statements() {
		return number("SELECT coalesce(sum(calls), 0) FROM bench.pg_stat_statements");
	}

	/** Prints where the database spent its time since the reset. */
	void printProfile(int runs) {
		sql.query(
				"SELECT calls, total_exec_time, regexp_replace(query, '\\s+', ' ', 'g') FROM bench.pg_stat_statements "
						+ "ORDER BY total_exec_time DESC LIMIT 8",
				(RowCallbackHandler) (row) -> Bench.say("    %6.1f us/run %7d calls  %.100s",
						row.getDouble(2) * 1000 / runs, row.getLong(1), row.getString(3)));
	}

	/** Drops the database, so that its vacuum does not run during the next trial. */
	@Override
	public void close() {
		pools.forEach(HikariDataSource::close);
		connection.destroy();
		Database maintenance = new Database(database.url().replace(database.name(), "postgres"), database.username(),
				database.password());
		new JdbcTemplate(maintenance.dataSource()).execute("DROP DATABASE " + database.name() + " WITH (FORCE)");
	}

}
