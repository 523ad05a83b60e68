package dev.quartet.internal.jdbc;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

import dev.quartet.ConfigurationException;
import dev.quartet.internal.support.Text;
import org.jspecify.annotations.Nullable;

/**
 * Quartz's {@code tablePrefix} setting, as it was written.
 *
 * @param plainSchema a schema whose letter case the database decides
 * @param quotedSchema a schema that was in quotes
 * @param prefix the start of each table's name
 */
public record TablePrefix(@Nullable String plainSchema, @Nullable String quotedSchema, String prefix) {

	private static final Pattern SETTING = Pattern
		.compile("(?:(?<plain>[A-Za-z_]\\w*)\\.|([\"`])(?<quoted>[\\w -]+)\\2\\.)?(?<prefix>(?:[A-Za-z_]\\w{0,31})?)");

	public static TablePrefix parse(String text) {
		Matcher setting = SETTING.matcher(text.strip());
		if (!setting.matches()) {
			throw new ConfigurationException(
					"org.quartz.jobStore.tablePrefix is '" + Text.oneLine(text) + "', which is no table prefix.",
					"Use up to 32 letters, digits and underscores, with an optional schema: 'QRTZ_' or 'jobs.QRTZ_'.");
		}
		return new TablePrefix(setting.group("plain"), setting.group("quoted"), setting.group("prefix"));
	}

}
