package dev.quartet.testbed;

import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/**
 * Where starting MariaDB and starting MySQL differ.
 *
 * @param name the product's name
 * @param installer the start of the command that creates a data directory
 * @param server the start of the command that serves it
 */
record MySqlProduct(String name, List<String> installer, List<String> server) {

	/** The name {@code mysqld} is not enough, because MariaDB installs one too. */
	private static final String MYSQLD = "QUARTET_TEST_MYSQLD";

	private static final String NO_DEFAULTS = "--no-defaults";

	static MySqlProduct mariaDb() {
		String log = "--innodb-log-file-size=48M";
		return new MySqlProduct("MariaDB",
				List.of(program("mariadb-install-db"), NO_DEFAULTS, "--skip-test-db",
						"--auth-root-authentication-method=socket", "--debug-no-sync", log),
				List.of(program("mariadbd"), NO_DEFAULTS, "--debug-no-sync", log));
	}

	static MySqlProduct mySql() {
		String mysqld = System.getenv().getOrDefault(MYSQLD, "");
		Prerequisites.require(!mysqld.isBlank(), "MySQL (whose mysqld " + MYSQLD + " should name)");
		// The account of root gets a random password, which nothing uses.
		return new MySqlProduct("MySQL", List.of(mysqld, NO_DEFAULTS, "--initialize"),
				List.of(mysqld, NO_DEFAULTS, "--mysqlx=OFF", "--sync-binlog=0", "--performance-schema=OFF"));
	}

	String scheme() {
		return name.toLowerCase(Locale.ROOT);
	}

	private static String program(String name) {
		Prerequisites.requireProgram(name);
		return Programs.find(name).map(Path::toString).orElseThrow();
	}

}
