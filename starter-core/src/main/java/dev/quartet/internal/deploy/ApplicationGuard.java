package dev.quartet.internal.deploy;

import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import dev.quartet.ConfigurationException;
import dev.quartet.internal.jdbc.Database;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.jdbc.SqlWork;
import dev.quartet.internal.jdbc.Timeouts;
import dev.quartet.internal.store.QuartzTables;
import dev.quartet.internal.support.Text;
import org.jspecify.annotations.Nullable;
import org.quartz.JobPersistenceException;

import org.springframework.util.DigestUtils;

/**
 * Keeps two applications that have the default scheduler name from running each other's
 * jobs. The names and packages of the cluster's applications are rows of {@code LOCKS},
 * which stock Quartz and older nodes ignore.
 *
 * @param name the application's name
 * @param basePackage stands in for the name, where this application or the cluster has
 * none
 * @param mayShare whether it names the scheduler itself, and so may join other
 * applications
 */
public record ApplicationGuard(@Nullable String name, @Nullable String basePackage, boolean mayShare) {

	private static final String NAME = "QUARTET_APP:";

	private static final String PACKAGE = "QUARTET_PKG:";

	/** What the column's 40 characters leave. */
	private static final int MAX_LENGTH = 40 - NAME.length();

	private static final int DIGEST_LENGTH = 8;

	/** Adopted tables may have any character set. */
	private static final Pattern NOT_PORTABLE = Pattern.compile("[^\\w.-]");

	/** Records the application, or refuses it if the cluster belongs to others. */
	public void register(Database database) throws SQLException, JobPersistenceException {
		if (!database.statement(Timeouts.LONG, ApplicationGuard::recorded).containsAll(rows())) {
			database.transaction(Timeouts.LONG, SqlWork.of(this::add));
		}
	}

	private void add(Session session) throws SQLException {
		// Applications that start together take turns.
		DeclarationRepository.lock(session);
		List<String> recorded = recorded(session);
		if (name != null && recorded.stream().anyMatch((row) -> row.startsWith(NAME))) {
			check(recorded, NAME, name, "application ");
		}
		else if (basePackage != null) {
			check(recorded, PACKAGE, basePackage, "application in the package ");
		}
		for (String row : rows()) {
			QuartzTables.LOCKS.insertKey(session, row);
		}
	}

	private void check(List<String> recorded, String prefix, String own, String subject) {
		List<String> owners = recorded.stream()
			.filter((row) -> row.startsWith(prefix))
			.map((row) -> row.substring(prefix.length()))
			.sorted()
			.toList();
		if (!mayShare && !owners.isEmpty() && !owners.contains(storedForm(own))) {
			throw new ConfigurationException(
					"The default scheduler name in this database belongs to the " + subject
							+ owners.stream().map(Text::oneLine).collect(Collectors.joining("', '", "'", "'"))
							+ ", and this is '" + Text.oneLine(own) + "'. They would run each other's jobs.",
					"Give this application a spring.quartz.scheduler-name of its own. If it has only been renamed, or "
							+ "is meant to share those jobs, set spring.quartz.scheduler-name=quartzScheduler.");
		}
	}

	private List<String> rows() {
		return Stream
			.concat(Stream.ofNullable(name).map((text) -> NAME + storedForm(text)),
					Stream.ofNullable(basePackage).map((text) -> PACKAGE + storedForm(text)))
			.toList();
	}

	private static List<String> recorded(Session session) throws SQLException {
		return session.sql("SELECT lock_name FROM QRTZ_LOCKS WHERE sched_name = :sched").strings();
	}

	/** Returns the name, or its start and a digest if the column can't hold it. */
	private static String storedForm(String name) {
		String portable = NOT_PORTABLE.matcher(name).replaceAll("_");
		if (portable.equals(name) && name.length() <= MAX_LENGTH) {
			return name;
		}
		return portable.substring(0, Math.min(portable.length(), MAX_LENGTH - DIGEST_LENGTH - 1)) + "~"
				+ DigestUtils.md5DigestAsHex(name.getBytes(StandardCharsets.UTF_8)).substring(0, DIGEST_LENGTH);
	}

}
