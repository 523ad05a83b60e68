package dev.quartet.autoconfigure.internal.pool;

import java.sql.Connection;
import java.sql.SQLException;

import javax.sql.DataSource;

import com.zaxxer.hikari.util.Credentials;
import dev.quartet.ConfigurationException;
import dev.quartet.internal.support.Text;

/**
 * A data source of unknown kind, which is used as it is.
 */
record OtherDataSource(DataSource source) implements ApplicationPool {

	@Override
	public Connection open(Overrides overrides) throws SQLException {
		if (overrides.login().getUsername() == null && overrides.login().getPassword() != null) {
			throw new ConfigurationException("quartet.datasource.password is set, and the application's "
					+ source.getClass().getName() + " does not tell whose it is.",
					"Set quartet.datasource.username too.");
		}
		try {
			return overrides.connect(source, NO_LOGIN);
		}
		catch (ConfigurationException ex) {
			throw ex;
		}
		catch (RuntimeException ex) {
			throw new ConfigurationException(
					"The application's data source gives no connection to the scheduler's threads, "
							+ "which have no tenant or user: " + Text.oneLine(ex),
					"Set quartet.datasource.url, or mark a data source for one database @QuartzDataSource.", ex);
		}
	}

	@Override
	public Credentials login() {
		return NO_LOGIN;
	}

}
