package dev.quartet.autoconfigure.internal.pool;

import java.sql.Connection;
import java.sql.SQLException;

import com.zaxxer.hikari.util.Credentials;

/**
 * The pool, or other data source, behind the application's proxies.
 */
interface ApplicationPool {

	Credentials NO_LOGIN = Credentials.of(null, null);

	/** Opens a connection as the pool would at this moment. */
	Connection open(Overrides overrides) throws SQLException;

	/** Returns the pool's current login, or what it exposes of it. */
	Credentials login();

}
