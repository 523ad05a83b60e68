package dev.quartet.benchmarks;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;

import com.zaxxer.hikari.HikariDataSource;
import dev.quartet.testbed.Database;
import org.jspecify.annotations.Nullable;

import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.RowCallbackHandler;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/**
 * A fresh database for one trial, with its workload and the ledger of what ran in it.
 */
final class Arena implements AutoCloseable {

	/** Every node of every system in Java has this many threads for jobs. */
	static final int THREADS = 20;

	private final Bench bench;

	private final Database database;

	private final Workload workload;

	private final SingleConnectionDataSource connection;

	private final JdbcTemplate sql;

	private final List<HikariDataSource> pools = new ArrayList<>();

	private Ledger ledger;

	private long statementsAtReset;

	private @Nullable ProcessorTime timeAtReset;

	Arena(Bench bench, Database database, Workload workload) {
		this.bench = bench;
		this.database = database;
		this.workload = workload;
		this.ledger = new Ledger(workload.runs(), workload.failEvery());
		this.connection = new SingleConnectionDataSource(database.url(), database.username(), database.password(),
				true);
		this.sql = new JdbcTemplate(connection);
		if (isPostgres()) {
			sql.execute("CREATE SCHEMA bench; CREATE EXTENSION pg_stat_statements SCHEMA bench");
			sql.execute("SET pg_stat_statements.track = none");
		}
	}

	Bench bench() {
		return bench;
	}

	Database database() {
		return database;
	}

	Workload workload() {
		return workload;
	}

	boolean isPostgres() {
		return workload.product() == Product.POSTGRESQL;
	}

	Ledger ledger() {
		return ledger;
	}

	/** Readies the database for another trial, with a new cluster. */
	void renewLedger() {
		this.ledger = new Ledger(workload.runs(), workload.failEvery());
	}

	/** Returns a connection whose statements are not counted. */
	JdbcTemplate sql() {
		return sql;
	}

	long number(String query) {
		return Objects.requireNonNull(sql.queryForObject(query, Long.class));
	}

	boolean exists(String query) {
		return !sql.queryForList(query + " LIMIT 1").isEmpty();
	}

	void analyse() {
		sql.execute(isPostgres() ? "ANALYZE"
				: "ANALYZE TABLE " + String.join(", ", sql.queryForList("SHOW TABLES", String.class)));
	}

	/** Leaves the tables as if their rows had been there for a while. */
	void vacuum() {
		sql.execute("VACUUM ANALYZE");
		sql.execute("CHECKPOINT");
	}

	/** Returns a pool for one node of a peer, with a connection for every thread. */
	HikariDataSource newPool() {
		HikariDataSource pool = new HikariDataSource();
		pool.setJdbcUrl(database.url());
		pool.setUsername(database.username());
		pool.setPassword(database.password());
		pool.setMaximumPoolSize(THREADS + 5);
		pools.add(pool);
		return pool;
	}

	void resetStatements() {
		if (isPostgres()) {
			sql.execute("SELECT bench.pg_stat_statements_reset()");
		}
		else {
			statementsAtReset += statements();
		}
		timeAtReset = Boolean.parseBoolean(bench.options().text("profile")) ? processorTime() : null;
	}

	/** Returns the statements since the reset, BEGIN and COMMIT among them. */
	long statements() {
		return isPostgres() ? number("""
				SELECT coalesce(sum(calls), 0) FROM bench.pg_stat_statements
				WHERE dbid = (SELECT oid FROM pg_database WHERE datname = current_database())""") : number("""
				SELECT g.variable_value - s.variable_value FROM information_schema.global_status g
				JOIN information_schema.session_status s USING (variable_name) WHERE variable_name = 'QUESTIONS'""")
				- statementsAtReset;
	}

	/** Returns the rate with the statements since the reset, and prints any profile. */
	Result result(long runs, long nanos) {
		if (timeAtReset != null) {
			List<Map.Entry<String, Long>> threads = processorTime().since(timeAtReset);
			Bench.say("      %6.1f us/run of processor time in all, and %.1f on the clock",
					threads.stream().mapToLong(Map.Entry::getValue).sum() / 1e3 / (double) runs,
					nanos / 1e3 / (double) runs);
			threads.stream()
				.limit(8)
				.forEach((used) -> Bench.say("      %6.1f us/run of processor time: %s",
						used.getValue() / 1e3 / (double) runs, used.getKey()));
		}
		if (timeAtReset != null && isPostgres()) {
			sql.query("""
					SELECT calls, total_exec_time, regexp_replace(query, '\\s+', ' ', 'g') FROM bench.pg_stat_statements
					ORDER BY total_exec_time DESC LIMIT 8""",
					(RowCallbackHandler) (row) -> Bench.say("      %6.1f us/run %7d calls  %.140s",
							row.getDouble(2) * 1000 / (double) runs, row.getLong(1), row.getString(3)));
		}
		return Result.rate(runs, nanos).with("Statements each", (double) statements() / (double) runs);
	}

	private ProcessorTime processorTime() {
		return ProcessorTime.now(isPostgres() ? number("SELECT pg_backend_pid()") : null);
	}

	/** Drops the database, so that its vacuum does not run during the next trial. */
	@Override
	public void close() {
		pools.forEach(HikariDataSource::close);
		connection.destroy();
		Database maintenance = new Database(
				database.url().replace(database.name(), isPostgres() ? "postgres" : "mysql"), database.username(),
				database.password());
		new JdbcTemplate(maintenance.dataSource())
			.execute("DROP DATABASE " + database.name() + (isPostgres() ? " WITH (FORCE)" : ""));
	}

}
