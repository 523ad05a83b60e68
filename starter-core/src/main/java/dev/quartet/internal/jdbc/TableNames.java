package dev.quartet.internal.jdbc;

import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import dev.quartet.ConfigurationException;
import dev.quartet.internal.support.Text;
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

	private static final Pattern SETTING = Pattern
		.compile("(?:(?<plain>[A-Za-z_]\\w*)\\.|([\"`])(?<quoted>[\\w -]+)\\2\\.)?(?<prefix>(?:[A-Za-z_]\\w{0,31})?)");

	/** Splits Quartz's {@code tablePrefix} setting, or refuses it. */
	public static Matcher parseSetting(String text) {
		Matcher setting = SETTING.matcher(text.strip());
		if (!setting.matches()) {
			throw new ConfigurationException(
					"org.quartz.jobStore.tablePrefix is '" + Text.oneLine(text) + "', which is no table prefix.",
					"Use up to 32 letters, digits and underscores, with an optional schema: 'QRTZ_' or 'jobs.QRTZ_'.");
		}
		return setting;
	}

	static TableNames of(String tablePrefix, Dialect dialect, Connection connection) throws SQLException {
		Matcher setting = parseSetting(tablePrefix);
		DatabaseMetaData database = connection.getMetaData();
		// The database decides the letter case of a schema that is not in quotes.
		String schema = (setting.group("plain") != null) ? fold(setting.group("plain"), database)
				: (setting.group("quoted") != null) ? setting.group("quoted") : defaultSchema(dialect, connection);
		if (schema == null) {
			throw new ConfigurationException("The scheduler's connection has no default schema.",
					"Create the schema that the URL names, or name one in org.quartz.jobStore.tablePrefix.");
		}
		return new TableNames(schema, fold(setting.group("prefix"), database), (dialect == Dialect.MYSQL) ? "`" : "\"");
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
		return Query.plain(connection, "SELECT DATABASE()", RowReader.TEXT).get(0);
	}

}
