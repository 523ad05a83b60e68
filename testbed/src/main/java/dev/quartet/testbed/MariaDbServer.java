package dev.quartet.testbed;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

import org.jspecify.annotations.Nullable;

/**
 * A throw-away server on loopback, from the machine's installed MariaDB. It keeps
 * MariaDB's defaults, REPEATABLE READ and a case-insensitive collation among them.
 * Closing it, or the JVM's exit, stops it and deletes its data.
 */
public final class MariaDbServer implements AutoCloseable {

	private static final String SERVER = "mariadbd";

	private static final String INSTALLER = "mariadb-install-db";

	private static final String LOG = "mariadb.log";

	private static final Duration WAIT = Duration.ofSeconds(90);

	private final Scratch scratch = Scratch.create("mariadb");

	private final Database admin = new Database(
			"jdbc:mariadb://" + Loopback.HOST + ":" + Loopback.freePort() + "/mysql", "quartet",
			UUID.randomUUID().toString());

	private final Runnable atExit = this::close;

	private @Nullable Process running;

	private boolean closed;

	private MariaDbServer() {
		AtExit.register(atExit);
	}

	public static boolean isInstalled() {
		return Programs.find(SERVER).isPresent() && Programs.find(INSTALLER).isPresent();
	}

	/** Starts a server tuned for tests: it does not wait for the disk. */
	public static MariaDbServer start() {
		MariaDbServer server = AtExit.unlessExiting(MariaDbServer::new);
		try {
			server.install();
			server.startAgain();
			return server;
		}
		catch (RuntimeException ex) {
			server.close();
			throw ex;
		}
	}

	/** Creates an empty database, reached as a user with every privilege. */
	public Database newDatabase() {
		return admin.newSibling();
	}

	/** Ends all sessions and shuts down, keeping every commit. */
	public synchronized void stop() {
		Process process = running;
		running = null;
		if (process != null) {
			process.destroy();
			if (!Waiting.until(() -> !process.isAlive(), WAIT)) {
				process.destroyForcibly().onExit().join();
				throw failure("did not shut down");
			}
		}
	}

	/** Starts a stopped server on the same port and data, and waits until it answers. */
	public synchronized void startAgain() {
		if (closed || running != null) {
			throw new IllegalStateException("The server is " + (closed ? "closed" : "already running"));
		}
		Path account = scratch.write("account.sql", """
				CREATE USER IF NOT EXISTS '%1$s'@'%2$s' IDENTIFIED BY '%3$s';
				GRANT ALL ON *.* TO '%1$s'@'%2$s' WITH GRANT OPTION;
				""".formatted(admin.username(), Loopback.HOST, admin.password()));
		Process process = launch(SERVER, "--bind-address=" + Loopback.HOST, "--port=" + admin.port(), "--socket=socket",
				"--init-file=" + account, "--max-connections=500");
		running = process;
		if (!Waiting.until(() -> !process.isAlive() || answers(), WAIT) || !process.isAlive()) {
			throw failure("did not start");
		}
	}

	@Override
	public synchronized void close() {
		closed = true;
		if (running != null) {
			running.destroyForcibly().onExit().join();
			running = null;
		}
		scratch.delete();
		AtExit.cancel(atExit);
	}

	@Override
	public String toString() {
		return "the installed MariaDB on " + admin.host() + ":" + admin.port();
	}

	private synchronized void install() {
		if (launch(INSTALLER, "--skip-test-db", "--auth-root-authentication-method=socket").onExit()
			.join()
			.exitValue() != 0) {
			throw failure("could not create its data directory");
		}
	}

	private Process launch(String program, String... options) {
		Path path = Programs.find(program).orElseThrow(() -> new IllegalStateException(program + " is not installed"));
		List<String> command = new ArrayList<>(List.of(path.toString(), "--no-defaults",
				"--datadir=" + scratch.resolve("data"), "--tmpdir=" + scratch.directory(), "--skip-name-resolve",
				"--debug-no-sync", "--innodb-flush-method=nosync", "--innodb-flush-log-at-trx-commit=0",
				"--innodb-doublewrite=0", "--innodb-log-file-size=48M"));
		if ("root".equals(System.getProperty("user.name"))) {
			command.add("--user=root");
		}
		command.addAll(List.of(options));
		try {
			return new ProcessBuilder(command).redirectErrorStream(true)
				.redirectOutput(Redirect.appendTo(scratch.resolve(LOG).toFile()))
				.start();
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
	}

	private boolean answers() {
		try (Connection connection = admin.dataSource().getConnection()) {
			return connection.isValid(5);
		}
		catch (SQLException ex) {
			return false;
		}
	}

	private IllegalStateException failure(String what) {
		return new IllegalStateException("MariaDB " + what + ":\n" + scratch.log(LOG));
	}

}
