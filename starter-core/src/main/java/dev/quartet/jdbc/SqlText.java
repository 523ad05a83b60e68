package dev.quartet.jdbc;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;

import org.jspecify.annotations.Nullable;

import org.springframework.jdbc.core.namedparam.EmptySqlParameterSource;
import org.springframework.jdbc.core.namedparam.NamedParameterUtils;

/**
 * A piece of SQL with a question mark for each of its parameters.
 *
 * @param name the statement that it belongs to
 */
record SqlText(String name, String text, List<String> parameters) {

	static SqlText parse(String name, String text) {
		List<String> parameters = NamedParameterUtils
			.buildSqlParameterList(NamedParameterUtils.parseSqlStatement(text), EmptySqlParameterSource.INSTANCE)
			.stream()
			.map((parameter) -> Objects.requireNonNull(parameter.getName()))
			.toList();
		return new SqlText(name, NamedParameterUtils.parseSqlStatementIntoString(text), parameters);
	}

	/** Looks up each parameter in the row, and then in the values. */
	List<@Nullable Object> arguments(Map<String, @Nullable Object> row, Map<String, @Nullable Object> values) {
		List<@Nullable Object> arguments = new ArrayList<>(parameters.size());
		for (String parameter : parameters) {
			Map<String, @Nullable Object> source = row.containsKey(parameter) ? row : values;
			if (!source.containsKey(parameter)) {
				throw new IllegalStateException("Statement " + name + " needs :" + parameter);
			}
			arguments.add(source.get(parameter));
		}
		return arguments;
	}

}
