package dev.quartet.internal.jdbc;

import java.sql.ResultSet;
import java.sql.SQLException;

/**
 * Makes a value of a result's current row.
 */
@FunctionalInterface
public interface RowReader<T> {

	/** Reads the first column. */
	RowReader<String> TEXT = (row) -> row.getString(1);

	T read(ResultSet row) throws SQLException;

}
