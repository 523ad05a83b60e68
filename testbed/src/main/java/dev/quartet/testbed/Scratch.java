package dev.quartet.testbed;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

import org.apache.commons.io.file.PathUtils;

/** A temporary directory that only its owner can enter. */
record Scratch(Path directory) {

	static Scratch create(String purpose) {
		try {
			return new Scratch(Files.createTempDirectory("quartet-" + purpose + "-"));
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
	}

	Path resolve(String name) {
		return directory.resolve(name);
	}

	Path write(String name, String content) {
		try {
			return Files.writeString(resolve(name), content);
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
	}

	/** Returns a log's text for an error message, which must not fail in its turn. */
	String log(String name) {
		try {
			return new String(Files.readAllBytes(resolve(name)), StandardCharsets.UTF_8);
		}
		catch (IOException ex) {
			return "(no log: " + ex + ")";
		}
	}

	void delete() {
		try {
			if (Files.exists(directory)) {
				PathUtils.deleteDirectory(directory);
			}
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
	}

}
