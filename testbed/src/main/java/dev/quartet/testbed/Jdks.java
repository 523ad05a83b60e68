package dev.quartet.testbed;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds a JDK that is newer than the build's. */
public final class Jdks {

	private static final Pattern VERSION = Pattern.compile("(?m)^JAVA_VERSION=\"(\\d+)");

	private static final Path INSTALLED = Path.of("/usr/lib/jvm");

	private Jdks() {
	}

	/**
	 * Returns the home of a JDK of at least this version: the one that
	 * {@code QUARTET_TEST_JDK} names, this JVM's, or an installed one. Without one, the
	 * test is skipped as {@link Prerequisites} does it.
	 */
	public static Path require(int version) {
		Stream<Path> named = Stream.of(System.getenv("QUARTET_TEST_JDK"), System.getProperty("java.home"))
			.filter(Objects::nonNull)
			.map(Path::of);
		Optional<Path> found = Stream.concat(named, installed())
			.filter((home) -> versionOf(home) >= version)
			.findFirst();
		Prerequisites.require(found.isPresent(), "a JDK " + version + " or newer (QUARTET_TEST_JDK can name its home)");
		return found.orElseThrow();
	}

	private static Stream<Path> installed() {
		File[] homes = INSTALLED.toFile().listFiles();
		return (homes != null) ? Arrays.stream(homes).map(File::toPath).sorted() : Stream.empty();
	}

	private static int versionOf(Path home) {
		try {
			Matcher version = VERSION.matcher(Files.readString(home.resolve("release")));
			return version.find() ? Integer.parseInt(version.group(1)) : 0;
		}
		catch (IOException noJdk) {
			return 0;
		}
	}

}
