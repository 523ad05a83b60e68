package dev.quartet.sample.launcher;

import java.time.Duration;
import java.time.Instant;

import org.springframework.boot.logging.LogLevel;
import org.springframework.boot.logging.LoggingSystem;
import org.springframework.core.env.StandardEnvironment;

/**
 * Starts a database and three nodes, and sends them customers until Ctrl-C or until the
 * time is up.
 */
public final class Launcher {

	private static final Duration BETWEEN_CUSTOMERS = Duration.ofSeconds(1);

	private Launcher() {
	}

	public static void main(String[] args) throws InterruptedException {
		LoggingSystem.get(Launcher.class.getClassLoader()).setLogLevel(null, LogLevel.WARN);
		Options options = Options.from(new StandardEnvironment());
		try (Cluster cluster = new Cluster()) {
			Runtime.getRuntime().addShutdownHook(new Thread(cluster::close, "stop-cluster"));
			if (cluster.start(options.database())) {
				serveCustomers(cluster, options.duration());
			}
		}
	}

	private static void serveCustomers(Cluster cluster, Duration duration) throws InterruptedException {
		Customers customers = new Customers();
		Instant start = Instant.now();
		while (Duration.between(start, Instant.now()).compareTo(duration) < 0) {
			cluster.anyAddress().ifPresent(customers::visit);
			Thread.sleep(BETWEEN_CUSTOMERS.toMillis());
		}
	}

}
