package dev.quartet.autoconfigure.internal.pool;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Properties;

import javax.sql.DataSource;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.util.Credentials;
import com.zaxxer.hikari.util.DriverDataSource;
import dev.quartet.ConfigurationException;
import org.jspecify.annotations.Nullable;

/**
 * What {@code quartet.datasource.*} sets differently from the application's pool.
 *
 * @param login either half may be missing
 * @param driver the driver's class
 * @param properties for the driver, in addition to the application's
 * @param replacesInitSql whether the scheduler's pool has a first statement of its own
 */
record Overrides(Credentials login, @Nullable String driver, Properties properties, boolean replacesInitSql) {

	static Overrides of(HikariConfig own) {
		return new Overrides(HikariCpPool.loginOf(own), own.getDriverClassName(), own.getDataSourceProperties(),
				own.getConnectionInitSql() != null);
	}

	boolean isEmpty() {
		return login.getUsername() == null && login.getPassword() == null && !changesDriver() && !replacesInitSql;
	}

	/** Connects with a pool's settings, and these on top of them. */
	Connection connect(String url, @Nullable String poolDriver, @Nullable Properties poolProperties,
			Credentials poolLogin) throws SQLException {
		Properties merged = new Properties();
		if (poolProperties != null) {
			merged.putAll(poolProperties);
		}
		merged.putAll(properties);
		Credentials chosen = over(poolLogin);
		return logIn(new DriverDataSource(url, (driver != null) ? driver : poolDriver, merged, chosen.getUsername(),
				chosen.getPassword()), chosen);
	}

	/** Connects through a data source, which takes nothing but a login. */
	Connection connect(DataSource source, Credentials poolLogin) throws SQLException {
		if (changesDriver()) {
			throw new ConfigurationException(
					"quartet.datasource.* sets a driver or its properties, but the application connects through "
							+ source.getClass().getName() + ", which takes neither.",
					"Set quartet.datasource.url too.");
		}
		return logIn(source, over(poolLogin));
	}

	private boolean changesDriver() {
		return driver != null || !properties.isEmpty();
	}

	private Credentials over(Credentials other) {
		return Credentials.of((login.getUsername() != null) ? login.getUsername() : other.getUsername(),
				(login.getPassword() != null) ? login.getPassword() : other.getPassword());
	}

	private static Connection logIn(DataSource source, Credentials login) throws SQLException {
		return (login.getUsername() != null) ? source.getConnection(login.getUsername(), login.getPassword())
				: source.getConnection();
	}

}
