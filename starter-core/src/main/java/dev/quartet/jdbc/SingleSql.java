package dev.quartet.jdbc;

import java.lang.annotation.Target;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

import org.jspecify.annotations.Nullable;

/**
 * A statement for PostgreSQL, which takes arrays and does everything in one round trip.
 */
record SingleSql(SqlText sql) implements Sql {

	@Override
	public int update(Target target, Map<String, @Nullable Object> values) throws SQLException {
		try (PreparedStatement statement = target.connection().prepareStatement(sql.text())) {
			target.bind(statement, sql.arguments(values, values));
			statement.execute();
			return statement.getUpdateCount();
		}
	}

	@Override
	public void updateEach(Target target, List<Map<String, @Nullable Object>> rows) throws SQLException {
		try (PreparedStatement statement = target.connection().prepareStatement(sql.text())) {
			for (Map<String, @Nullable Object> row : rows) {
				target.bind(statement, sql.arguments(row, row));
				statement.addBatch();
			}
			statement.executeBatch();
		}
	}

	@Override
	public <T> List<T> list(Target target, Map<String, @Nullable Object> values, Query.RowReader<T> reader)
			throws SQLException {
		try (PreparedStatement statement = target.connection().prepareStatement(sql.text())) {
			target.bind(statement, sql.arguments(values, values));
			try (ResultSet rows = statement.executeQuery()) {
				List<T> list = new ArrayList<>();
				while (rows.next()) {
					list.add(reader.read(rows));
				}
				return list;
			}
		}
	}

}
