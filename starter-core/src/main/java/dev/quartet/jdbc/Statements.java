package dev.quartet.jdbc;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import org.springframework.core.io.ClassPathResource;
import org.springframework.core.io.Resource;

/**
 * A dialect's SQL, by name.
 */
final class Statements {

	private static final List<String> FILES = List.of("session", "cluster", "jobs", "triggers", "pauses", "firing",
			"runs", "declarations", "operations", "stock", "adoption");

	private static final Pattern ENTRY = Pattern.compile("^-- name: (\\S+)$(.*?)(?=^-- name: |\\z)",
			Pattern.MULTILINE | Pattern.DOTALL);

	private static final Pattern COMMENT = Pattern.compile("^\\s*--(?!>).*$", Pattern.MULTILINE);

	private static final Pattern INCLUDE = Pattern.compile("\\{([a-z-]+)}");

	private static final Pattern WAITING_LOCK = Pattern.compile("(FOR UPDATE|FOR SHARE \\*/)(?=;|\\z)");

	private final Map<String, String> entries = new HashMap<>();

	private final Map<String, Sql> parsed = new ConcurrentHashMap<>();

	private final Map<String, Sql> parsedWithoutWaiting = new ConcurrentHashMap<>();

	private final Dialect dialect;

	private final TableNames tables;

	Statements(Dialect dialect, TableNames tables) {
		this.dialect = dialect;
		this.tables = tables;
		dialect.layers().forEach(this::addLayer);
	}

	/**
	 * Adds a folder's entries, which replace earlier ones that have not been used yet.
	 */
	void addLayer(String folder) {
		FILES.stream()
			.map((file) -> new ClassPathResource(folder + "/" + file + ".sql", getClass()))
			.filter(Resource::exists)
			.forEach(this::load);
	}

	static String read(Resource resource) {
		try {
			return resource.getContentAsString(StandardCharsets.UTF_8);
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
	}

	Dialect dialect() {
		return dialect;
	}

	Set<String> names() {
		return entries.keySet();
	}

	Sql get(String name) {
		return parsed.computeIfAbsent(name, (key) -> parse(key, expand(key)));
	}

	/** Returns the form in which MySQL's queries fail at a row that is locked. */
	Sql getWithoutWaiting(String name) {
		return parsedWithoutWaiting.computeIfAbsent(name,
				(key) -> parse(key, WAITING_LOCK.matcher(expand(key)).replaceAll("$1 /*!80000 NOWAIT */")));
	}

	private Sql parse(String name, String template) {
		String text = tables.apply(template);
		return (dialect == Dialect.POSTGRESQL) ? new SingleSql(SqlText.parse(name, text)) : new StepwiseSql(name, text);
	}

	private void load(Resource file) {
		Matcher entry = ENTRY.matcher(read(file));
		while (entry.find()) {
			entries.put(entry.group(1), COMMENT.matcher(entry.group(2)).replaceAll("").strip());
		}
	}

	private String expand(String name) {
		String text = Objects.requireNonNull(entries.get(name), () -> "No statement is named " + name);
		return INCLUDE.matcher(text).replaceAll((include) -> Matcher.quoteReplacement(expand(include.group(1))));
	}

}
