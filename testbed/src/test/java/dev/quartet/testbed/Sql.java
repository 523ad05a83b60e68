package dev.quartet.testbed;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

final class Sql {

	private Sql() {
	}

	static String value(Database database, String query) throws SQLException {
		try (Connection connection = database.dataSource().getConnection()) {
			return value(connection, query);
		}
	}

	static String value(Connection connection, String query) throws SQLException {
		try (Statement statement = connection.createStatement(); ResultSet rows = statement.executeQuery(query)) {
			rows.next();
			return rows.getString(1);
		}
	}

}
