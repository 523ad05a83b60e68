package dev.quartet.benchmarks;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

import org.jspecify.annotations.Nullable;

/**
 * The processor time that the threads of this JVM and its child processes, MariaDB among
 * them, and the processes of a PostgreSQL server, have used, as Linux counts it. One that
 * has ended is left out.
 *
 * @param nanos by the name and id of each thread or process
 */
record ProcessorTime(Map<Map.Entry<String, Path>, Long> nanos) {

	/**
	 * Reads the times, given any one of PostgreSQL's connections if that is the server.
	 */
	static ProcessorTime now(@Nullable Long backendPid) {
		Map<Map.Entry<String, Path>, Long> nanos = new HashMap<>();
		addThreads(nanos, ProcessHandle.current());
		ProcessHandle.current().children().forEach((worker) -> addThreads(nanos, worker));
		if (backendPid != null) {
			ProcessHandle.of(backendPid)
				.flatMap(ProcessHandle::parent)
				.orElseThrow()
				.children()
				.forEach((process) -> add(nanos, "PostgreSQL", Path.of("/proc/" + process.pid())));
		}
		return new ProcessorTime(nanos);
	}

	/** Returns the nanoseconds of each name since an earlier reading, the most first. */
	List<Map.Entry<String, Long>> since(ProcessorTime earlier) {
		Map<String, Long> byName = new HashMap<>();
		nanos.forEach(
				(task, used) -> byName.merge(task.getKey(), used - earlier.nanos.getOrDefault(task, 0L), Long::sum));
		return byName.entrySet().stream().sorted(Map.Entry.<String, Long>comparingByValue().reversed()).toList();
	}

	private static void addThreads(Map<Map.Entry<String, Path>, Long> nanos, ProcessHandle process) {
		for (File thread : Objects.requireNonNullElse(new File("/proc/" + process.pid() + "/task").listFiles(),
				new File[0])) {
			read(thread.toPath().resolve("comm"))
				.ifPresent((name) -> add(nanos, name.strip().replaceFirst("[-#]?\\d+$", ""), thread.toPath()));
		}
	}

	private static void add(Map<Map.Entry<String, Path>, Long> nanos, String name, Path task) {
		read(task.resolve("schedstat")).ifPresent(
				(counts) -> nanos.put(Map.entry(name, task), Long.valueOf(counts.substring(0, counts.indexOf(' ')))));
	}

	private static Optional<String> read(Path file) {
		try {
			return Optional.of(Files.readString(file));
		}
		catch (IOException ended) {
			return Optional.empty();
		}
	}

}
