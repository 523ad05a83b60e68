package dev.quartet.sample.launcher;

import java.net.ConnectException;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;

import dev.quartet.testbed.Database;
import dev.quartet.testbed.JavaProcess;
import dev.quartet.testbed.TestMariaDb;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.test.jdbc.JdbcTestUtils;
import org.springframework.web.client.RestClient;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

@Tag("slow")
class LauncherTests {

	private static final Duration PATIENCE = Duration.ofMinutes(3);

	@Test
	void signalStopsTheNodesAndTheEmbeddedServer() {
		try (JavaProcess launcher = JavaProcess.of(Launcher.class).env("SPRING_DATASOURCE_URL", "").start()) {
			launcher.awaitOutput("Thank you for your order", PATIENCE);
			List<ProcessHandle> nodes = ProcessHandle.of(launcher.pid()).orElseThrow().children().toList();
			int port = Integer.parseInt(find("embedded PostgreSQL on 127.0.0.1:(\\d+)", launcher.output()));
			assertThat(jobsOnTheDashboard(launcher.output())).contains("invoices", "receipt");

			launcher.terminate();
			launcher.awaitExit(PATIENCE);

			assertThat(nodes).hasSize(3).noneMatch(ProcessHandle::isAlive);
			assertThatThrownBy(() -> new Socket(InetAddress.getLoopbackAddress(), port).close())
				.isInstanceOf(ConnectException.class);
			assertThat(launcher.output()).containsPattern("node-\\d \\| \\S+ receipt +To customer")
				.containsPattern("Attempts +node-1 +node-2 +node-3")
				.containsPattern("\nreceipt( +\\d+){3}\n")
				.contains("Everything has stopped.");
		}
	}

	@Test
	void runsWithTheConfiguredDatabaseAndProfileUntilTheTimeIsUp() {
		Database database = TestMariaDb.newDatabase();
		try (JavaProcess launcher = JavaProcess.of(Launcher.class)
			.env("SPRING_DATASOURCE_URL", database.url())
			.env("SPRING_DATASOURCE_USERNAME", database.username())
			.env("SPRING_DATASOURCE_PASSWORD", database.password())
			.env("SPRING_PROFILES_ACTIVE", "jwt")
			// Never fetched, since no token is sent.
			.env("SPRING_SECURITY_OAUTH2_RESOURCESERVER_JWT_JWKSETURI", "https://signer.invalid/keys")
			.jvmOptions("-Dduration=2s")
			.start()) {

			assertThat(launcher.awaitExit(PATIENCE)).as(launcher.output()).isZero();

			assertThat(launcher.output()).contains("g to FR", "bearer tokens", "Everything has stopped.")
				.doesNotContain("embedded", "turned away", "Log in as", database.password());
			assertThat(JdbcTestUtils.countRowsInTable(JdbcClient.create(database.dataSource()), "orders")).isPositive();
		}
	}

	private static String jobsOnTheDashboard(String output) {
		return RestClient.create()
			.get()
			.uri(find("node-1  (http\\S+)", output) + "/api/jobs")
			.headers((headers) -> headers.setBasicAuth("operator", find("password (\\S+)", output)))
			.retrieve()
			.body(String.class);
	}

	private static String find(String regex, String text) {
		return Pattern.compile(regex).matcher(text).results().findFirst().orElseThrow().group(1);
	}

}
