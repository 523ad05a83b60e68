package dev.quartet.autoconfigure.internal.pool;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;

import com.zaxxer.hikari.util.Credentials;

import org.springframework.jdbc.datasource.AbstractDriverBasedDataSource;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/**
 * One of Spring's data sources without a pool.
 */
record UnpooledDataSource(AbstractDriverBasedDataSource source) implements ApplicationPool {

	@Override
	public Connection open(Overrides overrides) throws SQLException {
		if (overrides.isEmpty() && !(source instanceof SingleConnectionDataSource)) {
			return source.getConnection();
		}
		return new SessionSetup(source.getCatalog(), source.getSchema(), List.of()).applyTo(overrides.connect(
				Objects.requireNonNull(source.getUrl()), null, source.getConnectionProperties(), login()), overrides);
	}

	@Override
	public Credentials login() {
		return Credentials.of(source.getUsername(), source.getPassword());
	}

}
