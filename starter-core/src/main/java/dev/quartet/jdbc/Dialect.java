package dev.quartet.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Locale;

import dev.quartet.ConfigurationException;

/**
 * The supported databases. Each has a folder of migrations and a folder of statements.
 */
enum Dialect {

	POSTGRESQL("PostgreSQL");

	private final String product;

	Dialect(String product) {
		this.product = product;
	}

	static Dialect of(Connection connection) throws SQLException {
		String product = connection.getMetaData().getDatabaseProductName();
		for (Dialect dialect : values()) {
			if (dialect.product.equals(product)) {
				return dialect;
			}
		}
		throw new ConfigurationException("Quartet does not support " + product + ".",
				"Use PostgreSQL, or set spring.quartz.job-store-type=memory to run on one node without a database.");
	}

	String folder() {
		return name().toLowerCase(Locale.ROOT);
	}

}
