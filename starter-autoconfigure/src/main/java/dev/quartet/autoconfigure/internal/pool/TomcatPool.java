package dev.quartet.autoconfigure.internal.pool;

import java.sql.Connection;
import java.sql.SQLException;

import javax.sql.DataSource;
import javax.sql.XADataSource;

import com.zaxxer.hikari.util.Credentials;
import org.apache.tomcat.jdbc.pool.DataSourceProxy;
import org.apache.tomcat.jdbc.pool.PooledConnection;
import org.jspecify.annotations.Nullable;

/**
 * Tomcat's JDBC pool.
 */
record TomcatPool(DataSourceProxy pool) implements ApplicationPool {

	static @Nullable ApplicationPool in(DataSource source) {
		DataSourceProxy pool = DataSources.find(source, DataSourceProxy.class);
		// Only the pool itself can close what it has opened through XA.
		return (pool != null && !(pool.getDataSource() instanceof XADataSource)) ? new TomcatPool(pool) : null;
	}

	@Override
	public Connection open(Overrides overrides) throws SQLException {
		return new SessionSetup(pool.getDefaultCatalog(), null, SessionSetup.statement(pool.getInitSQL()))
			.applyTo(connect(overrides), overrides);
	}

	/** The data source itself hides its password. */
	@Override
	public Credentials login() {
		return Credentials.of(pool.getPoolProperties().getUsername(), pool.getPoolProperties().getPassword());
	}

	private Connection connect(Overrides overrides) throws SQLException {
		if (overrides.isEmpty()) {
			PooledConnection unlisted = new PooledConnection(pool.getPoolProperties(), pool.createPool());
			unlisted.connect();
			return unlisted.getConnection();
		}
		return (pool.getDataSource() instanceof DataSource drivers) ? overrides.connect(drivers, login())
				: overrides.connect(pool.getUrl(), pool.getDriverClassName(), pool.getDbProperties(), login());
	}

}
