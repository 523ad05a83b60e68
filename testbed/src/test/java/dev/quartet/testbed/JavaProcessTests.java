package dev.quartet.testbed;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.awaitility.Awaitility.await;

@Tag("slow")
class JavaProcessTests {

	private static final Duration TIMEOUT = Duration.ofSeconds(30);

	@Test
	void passesInputAndCollectsOutput(@TempDir Path directory) {
		Path log = directory.resolve("logs/echo.log");
		List<String> lines = new CopyOnWriteArrayList<>();
		try (JavaProcess process = JavaProcess.of(Echo.class)
			.args("two words")
			.properties("a=b")
			.env("GREETING", "hello")
			.logFile(log)
			.onLine(lines::add)
			.start()) {
			process.awaitOutput("Zürich", TIMEOUT);

			assertThat(process.awaitExit(TIMEOUT)).isEqualTo(3);
			assertThat(lines).containsSequence("two words|--a=b", "hello Zürich");
			assertThat(process.output()).endsWith("two words|--a=b\nhello Zürich\n");
			assertThat(log).content().isEqualTo(process.output());
		}
	}

	@Test
	void waitingEndsWithTheProcessAndShowsItsOutput() {
		try (JavaProcess process = JavaProcess.of(Echo.class).classPath("nowhere").start()) {
			assertThatIllegalStateException().isThrownBy(() -> process.awaitOutput("ready", TIMEOUT))
				.withMessageContaining("before it ended")
				.withMessageContaining("ClassNotFoundException");
		}
	}

	@Test
	void waitingTimesOut() {
		try (JavaProcess process = startTicker()) {
			assertThatIllegalStateException().isThrownBy(() -> process.awaitOutput("tock", Duration.ofMillis(50)))
				.withMessageContaining("did not print \"tock\" in PT0.05S");
			assertThatIllegalStateException().isThrownBy(() -> process.awaitExit(Duration.ofMillis(50)))
				.withMessageContaining("did not exit");
		}
	}

	@Test
	void terminateRunsShutdownHooksAndKillDoesNot() {
		try (JavaProcess terminated = startTicker(); JavaProcess killed = startTicker()) {
			terminated.terminate();
			killed.kill();

			assertThat(terminated.awaitExit(TIMEOUT)).isEqualTo(143);
			assertThat(terminated.output()).contains("goodbye");
			assertThat(killed.awaitExit(TIMEOUT)).isEqualTo(137);
			assertThat(killed.output()).doesNotContain("goodbye");
		}
	}

	@Test
	void frozenProcessDoesNothingUntilThawed() {
		try (JavaProcess process = startTicker()) {
			process.freeze();
			process.terminate();
			await().during(Duration.ofMillis(700)).until(process::isAlive);

			process.thaw();
			assertThat(process.awaitExit(TIMEOUT)).isEqualTo(143);
		}
	}

	@Test
	void evenAFrozenChildEndsGracefullyWithItsParent() {
		try (JavaProcess parent = JavaProcess.of(ForgetfulParent.class).start()) {
			assertThat(parent.awaitExit(TIMEOUT)).isZero();

			String child = parent.output().lines().filter((line) -> line.matches("\\d+")).findFirst().orElseThrow();
			assertThat(ProcessHandle.of(Long.parseLong(child))).isEmpty();
			assertThat(parent.output()).contains("goodbye");
		}
	}

	private static JavaProcess startTicker() {
		JavaProcess process = JavaProcess.of(Ticker.class).start();
		process.awaitOutput("tick", TIMEOUT);
		return process;
	}

	static final class Echo {

		public static void main(String[] args) {
			System.out.println(String.join("|", args));
			System.err.println(System.getenv("GREETING") + " Zürich");
			System.exit(3);
		}

	}

	static final class Ticker {

		public static void main(String[] args) throws InterruptedException {
			Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("goodbye")));
			while (true) {
				System.out.println("tick");
				Thread.sleep(100);
			}
		}

	}

	static final class ForgetfulParent {

		public static void main(String[] args) {
			JavaProcess child = JavaProcess.of(Ticker.class).onLine(System.out::println).start();
			child.awaitOutput("tick", Duration.ofSeconds(30));
			child.freeze();
			System.out.println(child.pid());
		}

	}

}
