package dev.quartet.internal.store;

import javax.sql.DataSource;

import com.zaxxer.hikari.HikariDataSource;
import dev.quartet.internal.jdbc.Connections;
import dev.quartet.testbed.Database;

import org.springframework.jdbc.core.JdbcTemplate;

/**
 * A database with a pool, which many test clusters can share.
 */
final class TestDatabase implements AutoCloseable {

	private static final int POOL_SIZE = 30;

	private final Database database;

	private final HikariDataSource pool = new HikariDataSource();

	TestDatabase(Database database) {
		this.database = database;
		pool.setJdbcUrl(database.url());
		pool.setUsername(database.username());
		pool.setPassword(database.password());
		pool.setMaximumPoolSize(POOL_SIZE);
		pool.setMinimumIdle(1);
	}

	/** Returns another pool for the same database. */
	TestDatabase withIsolation(String level) {
		TestDatabase other = new TestDatabase(database);
		other.pool.setTransactionIsolation(level);
		return other;
	}

	DataSource pool() {
		return pool;
	}

	Connections connections() {
		return new Connections(pool, POOL_SIZE, pool);
	}

	boolean isMariaDb() {
		return !database.url().startsWith("jdbc:h2:")
				&& sql().queryForObject("SELECT version()", String.class).contains("MariaDB");
	}

	JdbcTemplate sql() {
		return new JdbcTemplate(pool);
	}

	@Override
	public void close() {
		pool.close();
	}

}
