package dev.quartet.internal.deploy;

import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

import dev.quartet.ConfigurationException;
import dev.quartet.internal.jdbc.Database;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.jdbc.Timeouts;
import dev.quartet.internal.jdbc.Work;
import dev.quartet.internal.store.QuartzTables;
import dev.quartet.internal.support.Text;
import org.quartz.JobPersistenceException;

import org.springframework.util.DigestUtils;

/**
 * Keeps two applications that have the default scheduler name from running each other's
 * jobs. The names of the applications in the cluster are rows of {@code LOCKS}, which
 * stock Quartz and older nodes ignore.
 *
 * @param name the application's name
 * @param mayShare whether it names the scheduler itself, and so may join other
 * applications
 */
public record ApplicationName(String name, boolean mayShare) {

	private static final String ROW_PREFIX = "QUARTET_APP:";

	/** What the column's 40 characters leave. */
	private static final int MAX_LENGTH = 40 - ROW_PREFIX.length();

	private static final int DIGEST_LENGTH = 8;

	/** Adopted tables may have any character set. */
	private static final Pattern NOT_PORTABLE = Pattern.compile("[^\\w.-]");

	/** Records the name, or refuses it if the cluster belongs to other applications. */
	public void register(Database database) throws SQLException, JobPersistenceException {
		if (!database.statement(Timeouts.LONG, ApplicationName::recorded).contains(storedForm())) {
			database.transaction(Timeouts.LONG, Work.of(this::add));
		}
	}

	private void add(Session session) throws SQLException {
		// Applications that start together take turns.
		DeclarationRepository.lock(session);
		List<String> recorded = recorded(session);
		if (!mayShare && !recorded.isEmpty() && !recorded.contains(storedForm())) {
			throw new ConfigurationException(
					"The default scheduler name in this database belongs to the application "
							+ recorded.stream().map(Text::oneLine).collect(Collectors.joining("', '", "'", "'"))
							+ ", and this is '" + Text.oneLine(name) + "'. They would run each other's jobs.",
					"Give this application a spring.quartz.scheduler-name of its own. If it has only been renamed, or "
							+ "is meant to share those jobs, set spring.quartz.scheduler-name=quartzScheduler.");
		}
		QuartzTables.LOCKS.insertKey(session, ROW_PREFIX + storedForm());
	}

	private static List<String> recorded(Session session) throws SQLException {
		return session.sql("SELECT lock_name FROM QRTZ_LOCKS WHERE sched_name = :sched")
			.strings()
			.stream()
			.filter((lock) -> lock.startsWith(ROW_PREFIX))
			.map((lock) -> lock.substring(ROW_PREFIX.length()))
			.sorted()
			.toList();
	}

	/** Returns the name, or its start and a digest if the column can't hold it. */
	private String storedForm() {
		String portable = NOT_PORTABLE.matcher(name).replaceAll("_");
		if (portable.equals(name) && name.length() <= MAX_LENGTH) {
			return name;
		}
		return portable.substring(0, Math.min(portable.length(), MAX_LENGTH - DIGEST_LENGTH - 1)) + "~"
				+ DigestUtils.md5DigestAsHex(name.getBytes(StandardCharsets.UTF_8)).substring(0, DIGEST_LENGTH);
	}

}
