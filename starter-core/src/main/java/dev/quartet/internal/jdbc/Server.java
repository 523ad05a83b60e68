package dev.quartet.internal.jdbc;

import java.sql.Connection;
import java.sql.SQLException;

import org.jspecify.annotations.Nullable;

/**
 * Where a connection leads, as the server reports it.
 *
 * @param id differs between a primary and its standbys or copies
 * @param database the connection's database, if it has chosen one
 * @param login who is connected
 * @param readOnly whether the server refuses writes
 */
public record Server(String id, @Nullable String database, String login, boolean readOnly) {

	public static Server of(Connection connection) throws SQLException {
		// FOR UPDATE, or a proxy that splits reads from writes would ask a standby.
		String query = switch (Dialect.of(connection)) {
			case POSTGRESQL -> """
					SELECT extract(epoch FROM pg_postmaster_start_time())::text, current_database(),
					session_user || ' as ' || current_user,
					current_setting('transaction_read_only') = 'on' FOR UPDATE""";
			// Only MySQL reads the first comment, and only MariaDB the second.
			case MYSQL ->
				"""
						SELECT concat_ws(' ', @@hostname, @@port, @@server_id, @@datadir /*!50700 , @@server_uuid */
						/*M! , (SELECT variable_value FROM information_schema.GLOBAL_VARIABLES WHERE variable_name = 'server_uid') */),
						database(), current_user(),
						@@read_only NOT IN ('0', 'OFF') OR @@innodb_read_only FOR UPDATE""";
			case H2 -> "SELECT coalesce(database_path(), 'memory'), database(), user(), readonly()";
		};
		RowReader<Server> reader = (row) -> new Server(row.getString(1), row.getString(2), row.getString(3),
				row.getBoolean(4));
		return Query.plain(connection, query, reader).get(0);
	}

}
