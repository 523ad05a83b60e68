package dev.quartet.testbed;

import java.io.BufferedReader;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Consumer;

import org.apache.commons.io.file.PathUtils;
import org.jspecify.annotations.Nullable;

/** A process's output, kept in a file so that a long run costs no memory. */
final class ProcessLog {

	private final Path file;

	private volatile boolean complete;

	private ProcessLog(Path file) {
		this.file = file;
	}

	static ProcessLog create(@Nullable Path file) throws IOException {
		if (file == null) {
			Path temporary = Files.createTempFile("quartet-process-", ".log");
			temporary.toFile().deleteOnExit();
			return new ProcessLog(temporary);
		}
		PathUtils.createParentDirectories(file);
		return new ProcessLog(Files.writeString(file, ""));
	}

	void follow(Process process, Consumer<String> onLine) {
		Thread reader = new Thread(() -> copy(process, onLine), "output-of-" + process.pid());
		reader.setDaemon(true);
		reader.start();
	}

	private void copy(Process process, Consumer<String> onLine) {
		try (BufferedReader in = process.inputReader(StandardCharsets.UTF_8);
				Writer out = Files.newBufferedWriter(file)) {
			for (String line = in.readLine(); line != null; line = in.readLine()) {
				deliver(line, onLine);
				out.append(line).append('\n').flush();
			}
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
		finally {
			complete = true;
		}
	}

	// A failing consumer must not stop the reading, or the process would lose its output.
	private static void deliver(String line, Consumer<String> onLine) {
		try {
			onLine.accept(line);
		}
		catch (RuntimeException ex) {
			System.err.println("A line consumer failed on \"" + line + "\": " + ex);
		}
	}

	String text() {
		try {
			return new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
	}

	boolean isComplete() {
		return complete;
	}

	void awaitEnd(Duration timeout) {
		Waiting.until(this::isComplete, timeout);
	}

	boolean await(String text, Duration timeout) {
		try (InputStream in = new FileInputStream(file.toFile())) {
			Search search = new Search(in, text);
			Waiting.until(() -> complete || search.found(), timeout);
			return search.found();
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
	}

	/** Reads a growing file once. It compares bytes, as a read may split a character. */
	private static final class Search {

		private final StringBuilder window = new StringBuilder();

		private final InputStream in;

		private final String wanted;

		Search(InputStream in, String text) {
			this.in = in;
			this.wanted = new String(text.getBytes(StandardCharsets.UTF_8), StandardCharsets.ISO_8859_1);
		}

		boolean found() {
			try {
				while (window.indexOf(wanted) < 0) {
					byte[] more = in.readNBytes(8192);
					if (more.length == 0) {
						return false;
					}
					window.delete(0, Math.max(0, window.length() - wanted.length()));
					window.append(new String(more, StandardCharsets.ISO_8859_1));
				}
				return true;
			}
			catch (IOException ex) {
				throw new UncheckedIOException(ex);
			}
		}

	}

}
