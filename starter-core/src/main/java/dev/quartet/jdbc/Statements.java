package dev.quartet.jdbc;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import org.springframework.core.io.ClassPathResource;
import org.springframework.core.io.Resource;
import org.springframework.jdbc.core.namedparam.EmptySqlParameterSource;
import org.springframework.jdbc.core.namedparam.NamedParameterUtils;

/**
 * A dialect's SQL, by name.
 */
final class Statements {

	private static final List<String> FILES = List.of("session", "cluster", "jobs", "triggers", "pauses", "firing",
			"runs", "declarations", "stock");

	private static final Pattern ENTRY = Pattern.compile("^-- name: (\\S+)$(.*?)(?=^-- name: |\\z)",
			Pattern.MULTILINE | Pattern.DOTALL);

	private static final Pattern COMMENT = Pattern.compile("^\\s*--.*$", Pattern.MULTILINE);

	private static final Pattern INCLUDE = Pattern.compile("\\{([a-z-]+)}");

	private final Map<String, String> entries = new HashMap<>();

	private final Map<String, Sql> parsed = new ConcurrentHashMap<>();

	private final TableNames tables;

	Statements(Dialect dialect, TableNames tables) {
		this.tables = tables;
		for (String file : FILES) {
			Matcher entry = ENTRY
				.matcher(read(new ClassPathResource(dialect.folder() + "/" + file + ".sql", getClass())));
			while (entry.find()) {
				entries.put(entry.group(1), COMMENT.matcher(entry.group(2)).replaceAll("").strip());
			}
		}
	}

	static String read(Resource resource) {
		try {
			return resource.getContentAsString(StandardCharsets.UTF_8);
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
	}

	Sql get(String name) {
		return parsed.computeIfAbsent(name, (key) -> {
			String text = tables.apply(expand(key));
			List<String> parameters = NamedParameterUtils
				.buildSqlParameterList(NamedParameterUtils.parseSqlStatement(text), EmptySqlParameterSource.INSTANCE)
				.stream()
				.map((parameter) -> Objects.requireNonNull(parameter.getName()))
				.toList();
			return new Sql(key, NamedParameterUtils.parseSqlStatementIntoString(text), parameters);
		});
	}

	private String expand(String name) {
		String text = Objects.requireNonNull(entries.get(name), () -> "No statement is named " + name);
		return INCLUDE.matcher(text).replaceAll((include) -> Matcher.quoteReplacement(expand(include.group(1))));
	}

	/** A statement with a question mark for each of its parameters. */
	record Sql(String name, String text, List<String> parameters) {

	}

}
