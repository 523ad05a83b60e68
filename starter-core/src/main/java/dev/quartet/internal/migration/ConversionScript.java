package dev.quartet.internal.migration;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import dev.quartet.internal.jdbc.TableNames;
import dev.quartet.internal.support.Resources;
import org.jspecify.annotations.Nullable;

/**
 * The script that converts Quartz's own MySQL tables, cut into its statements. They name
 * tables without their schema.
 *
 * @param preparations what must precede the copy of the triggers, and can be repeated
 * @param changes the copies of tables, followed by the indexes
 */
public record ConversionScript(List<String> preparations, List<Change> changes) {

	public static final String PATH = "dev/quartet/db/mysql-adoption/convert_tables.sql";

	private static final Pattern ALTER = Pattern.compile(
			"ALTER TABLE (?<table>\\w+) (?:ADD (?:UNIQUE )?INDEX (?<index>\\w+)|.*MODIFY (?<blob>\\w+) longblob)?",
			Pattern.DOTALL);

	public static ConversionScript read(TableNames tables) {
		String text = Resources.read(PATH);
		List<String> preparations = new ArrayList<>();
		List<Change> changes = new ArrayList<>();
		for (String sql : Schema.statementsOf(tables.applyPrefix(text))) {
			Matcher alter = ALTER.matcher(sql);
			if (alter.lookingAt()) {
				changes.add(new Change(alter.group("table"), alter.group("index"), alter.group("blob"), sql));
			}
			else {
				preparations.add(sql);
			}
		}
		return new ConversionScript(preparations, changes);
	}

	/**
	 * One {@code ALTER TABLE}.
	 *
	 * @param index the index that it adds; without one, it copies the table
	 * @param blob the column that holds a copied table's data, if there is one
	 */
	public record Change(String table, @Nullable String index, @Nullable String blob, String sql) {

		public boolean copies() {
			return index == null;
		}

	}

}
