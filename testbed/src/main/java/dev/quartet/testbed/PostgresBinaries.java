package dev.quartet.testbed;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

import io.zonky.test.db.postgres.embedded.DefaultPostgresBinaryResolver;
import io.zonky.test.db.postgres.embedded.PgBinaryResolver;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.compressors.xz.XZCompressorOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * The programs that an embedded server runs. The library remembers by resolver where it
 * unpacked them, so each server needs an instance of its own.
 */
final class PostgresBinaries implements PgBinaryResolver {

	private static final List<String> PROGRAMS = List.of("initdb", "pg_ctl", "postgres");

	private final @Nullable Path installation;

	private PostgresBinaries(@Nullable Path installation) {
		this.installation = installation;
	}

	static PostgresBinaries preferInstalled() {
		return new PostgresBinaries(findInstallation().orElse(null));
	}

	static PostgresBinaries bundled() {
		return new PostgresBinaries(null);
	}

	static Optional<Path> findInstallation() {
		return Stream.concat(Programs.path(), debianInstallations())
			.filter((directory) -> PROGRAMS.stream().map(directory::resolve).allMatch(Files::isExecutable))
			.findFirst();
	}

	/** Finds one of PostgreSQL's other programs, which the bundled binaries lack. */
	static Optional<Path> findProgram(String name) {
		return Stream.concat(Programs.path(), debianInstallations())
			.map((directory) -> directory.resolve(name))
			.filter(Files::isExecutable)
			.findFirst();
	}

	private static Stream<Path> debianInstallations() {
		File[] versions = new File("/usr/lib/postgresql").listFiles((parent, name) -> name.matches("\\d+"));
		return Stream.ofNullable(versions)
			.flatMap(Arrays::stream)
			.sorted(Comparator.comparing((File version) -> Integer.valueOf(version.getName())).reversed())
			.map((version) -> version.toPath().resolve("bin"));
	}

	@Override
	public InputStream getPgBinary(String system, String architecture) throws IOException {
		return (installation == null) ? DefaultPostgresBinaryResolver.INSTANCE.getPgBinary(system, architecture)
				: launchersFor(installation);
	}

	// Scripts rather than links: the library changes the mode of what it unpacks.
	private static InputStream launchersFor(Path installation) throws IOException {
		ByteArrayOutputStream archive = new ByteArrayOutputStream();
		try (var tar = new TarArchiveOutputStream(new XZCompressorOutputStream(archive, 0))) {
			for (String program : PROGRAMS) {
				String target = Programs.quoteForShell(installation.resolve(program).toString());
				byte[] script = ("#!/bin/sh\nexec " + target + " \"$@\"\n").getBytes(StandardCharsets.UTF_8);
				TarArchiveEntry entry = new TarArchiveEntry("bin/" + program);
				entry.setSize(script.length);
				tar.putArchiveEntry(entry);
				tar.write(script);
				tar.closeArchiveEntry();
			}
		}
		return new ByteArrayInputStream(archive.toByteArray());
	}

	@Override
	public String toString() {
		return (installation == null) ? "bundled binaries" : "binaries in " + installation;
	}

}
