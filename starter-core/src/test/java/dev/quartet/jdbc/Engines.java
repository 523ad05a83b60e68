package dev.quartet.jdbc;

import java.sql.SQLException;
import java.util.UUID;

import javax.sql.DataSource;

import com.zaxxer.hikari.HikariDataSource;
import dev.quartet.testbed.TestMariaDb;
import dev.quartet.testbed.TestMySql;

/** The databases whose statements are stepwise. */
enum Engines {

	MARIADB, MYSQL, H2;

	/** Returns a pool of an empty database. */
	HikariDataSource newPool() {
		dev.quartet.testbed.Database database = switch (this) {
			case MARIADB -> TestMariaDb.newDatabase();
			case MYSQL -> TestMySql.newDatabase();
			case H2 -> new dev.quartet.testbed.Database("jdbc:h2:mem:" + UUID.randomUUID(), "sa", "");
		};
		HikariDataSource pool = new HikariDataSource();
		pool.setJdbcUrl(database.url());
		pool.setUsername(database.username());
		pool.setPassword(database.password());
		pool.setMinimumIdle(1);
		return pool;
	}

	static Database open(DataSource pool, String prefix) throws SQLException {
		return new Database(new Connections(pool, 10, null), "test", prefix);
	}

}
