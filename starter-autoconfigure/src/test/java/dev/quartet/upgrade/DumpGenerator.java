package dev.quartet.upgrade;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;

import dev.quartet.testbed.Database;
import dev.quartet.testbed.JavaProcess;
import dev.quartet.testbed.ReleasedBuild;
import dev.quartet.testbed.TestMariaDb;
import dev.quartet.testbed.TestPostgres;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import org.springframework.jdbc.core.JdbcTemplate;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Remakes each {@link Dump} with the released build and the database's own dump tool. The
 * tests need a clock that is past the dumps' times, so the committed ones were made under
 * libfaketime, in January 2025. It runs only when it is named: <pre>
 * QUARTET_TEST_RELEASE=$(.ci/release) mvn -Pslow test -pl starter-autoconfigure -am \
 *     -Dtest=DumpGenerator -Dsurefire.failIfNoSpecifiedTests=false
 * </pre>
 */
@Tag("slow")
class DumpGenerator {

	@Test
	void postgres() throws Exception {
		Database database = TestPostgres.newDatabase();
		runRelease(database);
		// Lines with a backslash are commands of psql.
		save(Dump.POSTGRESQL, output("PGPASSWORD", database, "pg_dump", "--inserts", "--no-owner", "--no-privileges",
				"--username=" + database.username())
			.filter((line) -> !line.startsWith("\\")));
	}

	@Test
	void mariaDb() throws Exception {
		Database database = TestMariaDb.newDatabase();
		runRelease(database);
		save(Dump.MARIADB, output("MYSQL_PWD", database, "mariadb-dump", "--no-defaults", "--compact", "--hex-blob",
				"--default-character-set=utf8mb4", "--user=" + database.username()));
	}

	@Test
	void h2(@TempDir Path folder) throws Exception {
		String url = "jdbc:h2:file:" + folder.resolve("shop") + ";WRITE_DELAY=0";
		runRelease(new Database(url, "sa", ""), Dump.h2Jar());
		save(Dump.H2,
				new JdbcTemplate(Dump.h2(url)).queryForList("SCRIPT NOPASSWORDS NOSETTINGS", String.class).stream());
	}

	private static void runRelease(Database database, Path... driver) {
		try (JavaProcess release = ReleasedBuild.process(ReleasedData.class, driver)
			.args(database.properties())
			.start()) {
			release.awaitOutput(ReleasedData.WRITTEN, Duration.ofMinutes(2));
		}
	}

	private static Stream<String> output(String passwordVariable, Database database, String... tool)
			throws IOException, InterruptedException {
		ProcessBuilder command = new ProcessBuilder(tool).redirectError(ProcessBuilder.Redirect.INHERIT);
		command.command().addAll(List.of("--host=" + database.host(), "--port=" + database.port(), database.name()));
		command.environment().put(passwordVariable, database.password());
		Process process = command.start();
		String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
		assertThat(process.waitFor()).as("the exit code of " + tool[0]).isZero();
		return output.lines();
	}

	private static void save(Dump dump, Stream<String> lines) throws IOException {
		Path file = Path.of("src/test/resources", dump.resource());
		Files.createDirectories(file.getParent());
		try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(file))) {
			out.write(lines.collect(Collectors.joining("\n", "", "\n")).getBytes(StandardCharsets.UTF_8));
		}
	}

}
