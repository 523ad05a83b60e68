package dev.quartet.internal.jdbc;

import java.sql.Connection;
import java.sql.SQLException;

/**
 * An H2 database in this process that only one scheduler uses.
 */
public interface PrivateDatabase {

	/**
	 * Limits a connection's waits for locks. The SQL for it would make H2 compile all
	 * statements again, those of other connections too.
	 */
	void setLockTimeout(Connection connection, int millis) throws SQLException;

}
