package dev.quartet.internal.jdbc;

import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import dev.quartet.ConfigurationException;
import org.jspecify.annotations.Nullable;

/**
 * Where the tables are. Scripts and statements are written with the prefix {@code QRTZ_},
 * and get their schema and real prefix here. The schema is always named, because the
 * caller's connection may have another search path.
 *
 * @param schema as the database spells it
 * @param prefix as the database spells it
 * @param quote what the database puts around a name
 */
public record TableNames(String schema, String prefix, String quote) {

	private static final Pattern NAME = Pattern.compile("\\b(IDX_)?QRTZ_");

	static TableNames of(String tablePrefix, Dialect dialect, Connection connection) throws SQLException {
		TablePrefix setting = TablePrefix.parse(tablePrefix);
		DatabaseMetaData database = connection.getMetaData();
		String schema = (setting.plainSchema() != null) ? fold(setting.plainSchema(), database)
				: (setting.quotedSchema() != null) ? setting.quotedSchema() : defaultSchema(dialect, connection);
		if (schema == null) {
			throw new ConfigurationException("The scheduler's connection has no default schema.",
					"Create the schema that the URL names, or name one in org.quartz.jobStore.tablePrefix.");
		}
		return new TableNames(schema, fold(setting.prefix(), database), (dialect == Dialect.MYSQL) ? "`" : "\"");
	}

	public String apply(String sql) {
		return rename(sql, quoted(schema) + "." + prefix);
	}

	public String quoted(String name) {
		return quote + name.replace(quote, quote + quote) + quote;
	}

	/** Leaves the schema out, for a script that runs in it. */
	public String applyPrefix(String sql) {
		return rename(sql, prefix);
	}

	private String rename(String sql, String table) {
		return NAME.matcher(sql)
			.replaceAll((name) -> Matcher.quoteReplacement((name.group(1) != null) ? "idx_" + prefix : table));
	}

	private static String fold(String name, DatabaseMetaData database) throws SQLException {
		return database.storesLowerCaseIdentifiers() ? name.toLowerCase(Locale.ROOT)
				: database.storesUpperCaseIdentifiers() ? name.toUpperCase(Locale.ROOT) : name;
	}

	private static @Nullable String defaultSchema(Dialect dialect, Connection connection) throws SQLException {
		if (dialect != Dialect.MYSQL) {
			return connection.getSchema();
		}
		// Whether a driver calls this a catalog or a schema depends on its settings.
		try (Statement statement = connection.createStatement();
				ResultSet row = statement.executeQuery("SELECT DATABASE()")) {
			return row.next() ? row.getString(1) : null;
		}
	}

}
