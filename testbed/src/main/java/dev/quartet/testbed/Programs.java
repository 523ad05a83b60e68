package dev.quartet.testbed;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the programs installed on this machine. */
public final class Programs {

	private Programs() {
	}

	/** Looks on the PATH, and where Debian puts servers, which a user's PATH lacks. */
	public static Optional<Path> find(String name) {
		return Stream.concat(path(), Stream.of(Path.of("/usr/sbin")))
			.map((directory) -> directory.resolve(name))
			.filter(Files::isExecutable)
			.findFirst();
	}

	static Stream<Path> path() {
		return Arrays.stream(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator))
			.map(Path::of)
			.filter(Path::isAbsolute);
	}

	static String quoteForShell(String text) {
		return "'" + text.replace("'", "'\\''") + "'";
	}

}
