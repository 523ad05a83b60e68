package dev.quartet.internal.jdbc;

import java.io.IOException;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.UUID;

import javax.sql.DataSource;

import com.zaxxer.hikari.HikariDataSource;
import dev.quartet.testbed.TestMariaDb;
import dev.quartet.testbed.TestMySql;

import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;

import static org.assertj.core.api.Assertions.assertThat;

/** The databases that take the portable SQL. */
public enum Engines {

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

	/** Runs the scripts that match a pattern, in the order of their names. */
	public static void applyByHand(DataSource pool, String pattern) throws IOException {
		Resource[] scripts = new PathMatchingResourcePatternResolver().getResources("classpath*:" + pattern);
		assertThat(scripts).isNotEmpty();
		Arrays.sort(scripts, Comparator.comparing(Resource::getFilename));
		ResourceDatabasePopulator client = new ResourceDatabasePopulator(scripts);
		client.setCommentPrefixes("--", "#");
		// As in a command-line client, MySQL's executable comments reach the server.
		client.setBlockCommentStartDelimiter("/* ");
		client.execute(pool);
	}

	static Database open(DataSource pool, String prefix) throws SQLException {
		return new Database(new Connections(pool, 10, null), "test", prefix);
	}

}
