package dev.quartet.faults;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

import org.springframework.util.FileSystemUtils;

/**
 * Where a chaos run keeps the ledger, the logs, its report and the database's files. All
 * are written as the run goes, so they outlast one that is cut short.
 */
record ChaosFolder(Path directory) {

	static ChaosFolder create(String name) throws IOException {
		Path parent = Files
			.createDirectories(Path.of(System.getProperty("chaos.folder", "target/chaos")).toAbsolutePath());
		ChaosFolder folder = new ChaosFolder(Files.createTempDirectory(parent, name + "-"));
		for (Path part : List.of(folder.ledger(), folder.servers())) {
			Files.createDirectory(part);
		}
		return folder;
	}

	Path ledger() {
		return directory.resolve("ledger");
	}

	Path logs() {
		return directory.resolve("logs");
	}

	Path servers() {
		return directory.resolve("servers");
	}

	void report(String line) {
		System.out.println(line);
		try {
			Files.writeString(directory.resolve("report.txt"), Instant.now() + " " + line + "\n",
					StandardOpenOption.CREATE, StandardOpenOption.APPEND);
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
	}

	void list(List<Checker.Violation> violations) throws IOException {
		Files.write(directory.resolve("violations.txt"), violations.stream().map(Checker.Violation::toString).toList());
	}

	/**
	 * Counts the deadlocks in PostgreSQL's logs, which a retry hides from the nodes' own.
	 */
	long deadlocks() throws IOException {
		long found = 0;
		try (DirectoryStream<Path> all = Files.newDirectoryStream(servers(), "postgres-*")) {
			for (Path server : all) {
				try (Stream<String> lines = Files.lines(server.resolve("postgres.log"), StandardCharsets.ISO_8859_1)) {
					found += lines.filter((line) -> line.endsWith("ERROR:  deadlock detected")).count();
				}
			}
		}
		return found;
	}

	/** Deletes the database's files, which only a failure needs. */
	void tidy() throws IOException {
		FileSystemUtils.deleteRecursively(servers());
	}

}
