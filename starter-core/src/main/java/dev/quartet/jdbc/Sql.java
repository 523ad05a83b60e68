package dev.quartet.jdbc;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.function.IntSupplier;

import org.jspecify.annotations.Nullable;

/**
 * A named statement in the form that its database runs.
 */
interface Sql {

	int update(Target target, Map<String, @Nullable Object> values) throws SQLException;

	void updateEach(Target target, List<Map<String, @Nullable Object>> rows) throws SQLException;

	<T> List<T> list(Target target, Map<String, @Nullable Object> values, Query.RowReader<T> reader)
			throws SQLException;

	/**
	 * Where a statement runs.
	 *
	 * @param timeout gives the seconds for a statement that starts now, or 0 for no limit
	 * @param lookout present if the connection writes but reads from an older snapshot
	 */
	record Target(Connection connection, IntSupplier timeout, @Nullable Lookout lookout) {

		void bind(PreparedStatement statement, List<@Nullable Object> arguments) throws SQLException {
			int timeoutSeconds = timeout.getAsInt();
			if (timeoutSeconds > 0) {
				statement.setQueryTimeout(timeoutSeconds);
			}
			for (int i = 0; i < arguments.size(); i++) {
				statement.setObject(i + 1, arguments.get(i));
			}
		}

	}

}
