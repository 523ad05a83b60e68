package dev.quartet.testbed;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * The installed PgBouncer in transaction mode, on loopback in front of one database. It
 * hands out server connections in turn, so that any reliance on session state shows.
 */
public final class PgBouncer implements AutoCloseable {

	private static final String PROGRAM = "pgbouncer";

	private static final String UNPRIVILEGED_USER = "nobody";

	private static final String LOG = "pgbouncer.log";

	private static final String CONFIGURATION = """
			[databases]
			* = host=%s port=%d

			[pgbouncer]
			listen_addr = %s
			listen_port = %d
			unix_socket_dir =
			auth_type = md5
			auth_file = users.txt
			pool_mode = transaction
			default_pool_size = %d
			max_client_conn = 500
			server_round_robin = 1
			ignore_startup_parameters = extra_float_digits
			""";

	private final Scratch scratch = Scratch.create(PROGRAM);

	private final Runnable atExit = this::close;

	private final Database database;

	private final Process process;

	private PgBouncer(Path program, Database target, int poolSize) {
		database = target.onLoopback(Loopback.freePort()).withParameter("prepareThreshold", "0");
		scratch.write("users.txt", quote(target.username()) + " " + quote(target.password()) + "\n");
		scratch.write("pgbouncer.ini",
				CONFIGURATION.formatted(target.host(), target.port(), database.host(), database.port(), poolSize));
		process = launch(program, scratch);
		AtExit.register(atExit);
	}

	public static boolean isInstalled() {
		return Programs.find(PROGRAM).isPresent();
	}

	/** Starts with PgBouncer's default of 20 server connections. */
	public static PgBouncer start(Database target) {
		return start(target, 20);
	}

	public static PgBouncer start(Database target, int poolSize) {
		Path program = Programs.find(PROGRAM)
			.orElseThrow(() -> new IllegalStateException(PROGRAM + " is not installed"));
		PgBouncer bouncer = AtExit.unlessExiting(() -> new PgBouncer(program, target, poolSize));
		bouncer.awaitStart();
		return bouncer;
	}

	private static Process launch(Path program, Scratch scratch) {
		try {
			List<String> command = new ArrayList<>(List.of(program.toString()));
			if ("root".equals(System.getProperty("user.name"))) {
				// PgBouncer refuses to run as root, and reads its files again later.
				command.addAll(List.of("-u", UNPRIVILEGED_USER));
				Files.setOwner(scratch.directory(),
						FileSystems.getDefault()
							.getUserPrincipalLookupService()
							.lookupPrincipalByName(UNPRIVILEGED_USER));
			}
			command.add("pgbouncer.ini");
			return new ProcessBuilder(command).directory(scratch.directory().toFile())
				.redirectErrorStream(true)
				.redirectOutput(scratch.resolve(LOG).toFile())
				.start();
		}
		catch (IOException ex) {
			scratch.delete();
			throw new UncheckedIOException(ex);
		}
	}

	private static String quote(String text) {
		return '"' + text.replace("\"", "\"\"") + '"';
	}

	private void awaitStart() {
		if (!Waiting.until(() -> !process.isAlive() || answers(), Duration.ofSeconds(15)) || !process.isAlive()) {
			String log = scratch.log(LOG);
			close();
			throw new IllegalStateException("PgBouncer did not start:\n" + log);
		}
	}

	private boolean answers() {
		try (Connection connection = database.withParameter("loginTimeout", "5").dataSource().getConnection()) {
			return connection.isValid(5);
		}
		catch (SQLException ex) {
			return false;
		}
	}

	/** Returns the database as reached through PgBouncer, without named statements. */
	public Database database() {
		return database;
	}

	@Override
	public synchronized void close() {
		process.destroyForcibly().onExit().join();
		scratch.delete();
		AtExit.cancel(atExit);
	}

}
