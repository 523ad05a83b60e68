package dev.quartet.autoconfigure.internal.pool;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collection;
import java.util.List;

import org.jspecify.annotations.Nullable;

import org.springframework.jdbc.support.JdbcUtils;
import org.springframework.util.StringUtils;

/**
 * What a pool does to a connection that it has just opened.
 *
 * @param statements the SQL that it runs after choosing the catalog and schema
 */
record SessionSetup(@Nullable String catalog, @Nullable String schema, Collection<String> statements) {

	static List<String> statement(@Nullable String sql) {
		return StringUtils.hasText(sql) ? List.of(sql) : List.of();
	}

	/** Returns the connection, or closes it if this fails. */
	Connection applyTo(Connection connection, Overrides overrides) throws SQLException {
		try {
			connection.setAutoCommit(true);
			if (StringUtils.hasText(catalog)) {
				connection.setCatalog(catalog);
			}
			if (schema != null) {
				connection.setSchema(schema);
			}
			if (!overrides.replacesInitSql()) {
				for (String sql : statements) {
					try (Statement statement = connection.createStatement()) {
						statement.execute(sql);
					}
				}
			}
			return connection;
		}
		catch (SQLException | RuntimeException ex) {
			JdbcUtils.closeConnection(connection);
			throw ex;
		}
	}

}
