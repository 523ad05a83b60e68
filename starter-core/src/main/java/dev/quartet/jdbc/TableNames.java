package dev.quartet.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import dev.quartet.ConfigurationException;
import dev.quartet.support.Text;

/**
 * Where the tables are. Scripts and statements are written with the prefix {@code QRTZ_},
 * and get their schema and real prefix here. The schema is always named, because the
 * caller's connection may have another search path.
 *
 * @param schema as the database spells it
 * @param prefix in lower case
 */
record TableNames(String schema, String prefix) {

	private static final Pattern SETTING = Pattern
		.compile("(?:(?<plain>[A-Za-z_]\\w*)\\.|\"(?<quoted>[\\w -]+)\"\\.)?(?<prefix>(?:[A-Za-z_]\\w{0,31})?)");

	private static final Pattern NAME = Pattern.compile("\\b(IDX_)?QRTZ_");

	static TableNames of(String tablePrefix, Connection connection) throws SQLException {
		Matcher setting = SETTING.matcher(tablePrefix.strip());
		if (!setting.matches()) {
			throw new ConfigurationException(
					"org.quartz.jobStore.tablePrefix is '" + Text.oneLine(tablePrefix) + "', which is no table prefix.",
					"Use up to 32 letters, digits and underscores, with an optional schema: 'QRTZ_' or 'jobs.QRTZ_'.");
		}
		String schema = (setting.group("plain") != null) ? setting.group("plain").toLowerCase(Locale.ROOT)
				: (setting.group("quoted") != null) ? setting.group("quoted") : connection.getSchema();
		if (schema == null) {
			throw new ConfigurationException("The scheduler's connection has no default schema.",
					"Create the schema that the URL names, or name one in org.quartz.jobStore.tablePrefix.");
		}
		return new TableNames(schema, setting.group("prefix").toLowerCase(Locale.ROOT));
	}

	String apply(String sql) {
		String table = '"' + schema.replace("\"", "\"\"") + "\"." + prefix;
		return NAME.matcher(sql)
			.replaceAll((name) -> Matcher.quoteReplacement((name.group(1) != null) ? "idx_" + prefix : table));
	}

}
