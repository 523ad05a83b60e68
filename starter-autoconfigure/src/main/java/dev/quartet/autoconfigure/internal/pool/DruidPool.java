package dev.quartet.autoconfigure.internal.pool;

import java.sql.Connection;
import java.sql.SQLException;

import javax.sql.DataSource;

import com.alibaba.druid.pool.DruidDataSource;
import com.alibaba.druid.wall.WallFilter;
import com.zaxxer.hikari.util.Credentials;
import org.jspecify.annotations.Nullable;

/**
 * Alibaba's Druid.
 */
record DruidPool(DruidDataSource pool) implements ApplicationPool {

	static @Nullable ApplicationPool in(DataSource source) {
		DruidDataSource pool = DataSources.find(source, DruidDataSource.class);
		return (pool != null) ? new DruidPool(pool) : null;
	}

	@Override
	public Connection open(Overrides overrides) throws SQLException {
		pool.init();
		if (overrides.isEmpty()) {
			return pool.createPhysicalConnection().getPhysicalConnection();
		}
		return new SessionSetup(pool.getDefaultCatalog(), null, pool.getConnectionInitSqls()).applyTo(
				overrides.connect(pool.getUrl(), pool.getDriverClassName(), pool.getConnectProperties(), login()),
				overrides);
	}

	@Override
	public Credentials login() {
		return Credentials.of(pool.getUsername(), pool.getPassword());
	}

	boolean hasWallFilter() {
		return pool.getProxyFilters()
			.stream()
			.anyMatch((filter) -> filter instanceof WallFilter wall && wall.isThrowException());
	}

}
