package dev.quartet.autoconfigure.internal.pool;

import java.sql.Connection;
import java.sql.SQLException;

import javax.sql.DataSource;

import com.zaxxer.hikari.util.Credentials;
import dev.quartet.ConfigurationException;
import org.apache.commons.dbcp2.BasicDataSource;
import org.apache.commons.dbcp2.ConnectionFactory;
import org.apache.commons.dbcp2.DriverConnectionFactory;
import org.apache.commons.dbcp2.PoolableConnectionFactory;
import org.jspecify.annotations.Nullable;

/**
 * Commons DBCP2.
 */
record Dbcp2Pool(BasicDataSource pool) implements ApplicationPool {

	static @Nullable ApplicationPool in(DataSource source) {
		BasicDataSource pool = DataSources.find(source, BasicDataSource.class);
		return (pool != null) ? new Dbcp2Pool(pool) : null;
	}

	@Override
	public Connection open(Overrides overrides) throws SQLException {
		return new SessionSetup(pool.getDefaultCatalog(), pool.getDefaultSchema(), pool.getConnectionInitSqls())
			.applyTo(connect(overrides), overrides);
	}

	@Override
	@SuppressWarnings("deprecation")
	public Credentials login() {
		return Credentials.of(pool.getUserName(), pool.getPassword());
	}

	private Connection connect(Overrides overrides) throws SQLException {
		if (pool.getConnectionPool() == null) {
			// Unlike start(), this does not reopen a pool that has been closed.
			pool.getConnection().close();
		}
		ConnectionFactory factory = ((PoolableConnectionFactory) pool.getConnectionPool().getFactory())
			.getConnectionFactory();
		if (overrides.isEmpty()) {
			return factory.createConnection();
		}
		if (factory instanceof DriverConnectionFactory driver) {
			return overrides.connect(driver.getConnectionString(), driver.getDriver().getClass().getName(),
					driver.getProperties(), login());
		}
		throw new ConfigurationException("quartet.datasource.* can't change how the application's "
				+ factory.getClass().getName() + " connects.", "Set quartet.datasource.url too.");
	}

}
