package dev.quartet.faults;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

import dev.quartet.faults.Workload.Serial;
import dev.quartet.faults.Workload.Task;
import dev.quartet.testbed.Database;
import dev.quartet.testbed.Prerequisites;
import dev.quartet.testbed.TestPostgres;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;

import static dev.quartet.faults.Workload.HELD;
import static org.assertj.core.api.Assertions.assertThat;

@Tag("slow")
class ClockTests {

	/**
	 * On Arm, libfaketime 0.9.10 turns the JVM's timed waits into busy loops unless it
	 * shifts the monotonic clock too. That clock keeps its pace, and its origin is
	 * arbitrary.
	 */
	private static final boolean SHIFTS_MONOTONIC_ORIGIN = "aarch64".equals(System.getProperty("os.arch"));

	@AutoClose
	private final TestCluster cluster = TestCluster.withQuickTimings();

	private final Database database = TestPostgres.newDatabase();

	private final String[] direct = database.properties();

	private final Observer observer = new Observer(database);

	@Scenario
	void nodeWhoseClockIsAMinuteAheadMakesNoDifference() throws Exception {
		assertHasNoEffect(60);
	}

	@Scenario
	void nodeWhoseClockIsAMinuteBehindMakesNoDifference() throws Exception {
		assertHasNoEffect(-60);
	}

	@Scenario
	void checkInThatLooksOldAfterAStepOfTheDatabasesClockEvictsNobody() {
		cluster.embed("watcher", direct);
		cluster.embed("slow", direct, TestCluster.CHECK_IN + "=2s");
		observer.awaitTimeoutOf("watcher");
		Map<String, Object> memberships = observer.memberships();

		observer.awaitCheckIn("slow", System.currentTimeMillis());
		observer.sql().update("UPDATE qrtz_scheduler_state SET last_checkin_time = last_checkin_time - 60000");

		observer.awaitCheckIn("slow", System.currentTimeMillis());
		assertThat(observer.memberships()).isEqualTo(memberships);
	}

	private void assertHasNoEffect(int seconds) throws Exception {
		// The ledger subtracts the skew, so its times are wrong unless the skew is real.
		cluster.start(cluster.process("skewed", direct, TestCluster.CRONS, "faults.skew-millis=" + seconds * 1_000)
			.env("LD_PRELOAD", libfaketime())
			.env("FAKETIME", "%+d".formatted(seconds))
			.env("FAKETIME_DONT_FAKE_MONOTONIC", SHIFTS_MONOTONIC_ORIGIN ? "0" : "1")
			.env("FAKETIME_FORCE_MONOTONIC_FIX", "0"));
		long readyAt = System.currentTimeMillis();
		assertThat(cluster.awaitVisit("tick-1", 2).start() - readyAt).as("the first cron runs").isLessThan(30_000);
		LocalNode peer = cluster.embed("peer", direct, TestCluster.CRONS).standBy();
		Map<String, Object> memberships = observer.memberships();
		String timed = peer.jobs().schedule(new Task(0), Instant.now().plusSeconds(1)).id();
		String held = peer.enqueue(new Serial(HELD));
		cluster.awaitVisit(timed, 1);
		cluster.awaitVisit(held, 1);
		peer.resume();
		String blocked = peer.enqueue(new Serial(0));

		observer.awaitTimeoutOf("skewed");
		cluster.ledger().signal(Workload.RELEASE);

		assertThat(observer.check(cluster.ledger(), List.of(timed, held, blocked))).isEmpty();
		assertThat(observer.memberships()).isEqualTo(memberships);
		assertThat(cluster.ledger().visits()).allMatch((visit) -> visit.lateness() < 30_000);
	}

	private static String libfaketime() throws IOException {
		try (Stream<Path> directories = Files.list(Path.of("/usr/lib"))) {
			Optional<Path> library = directories.map((directory) -> directory.resolve("faketime/libfaketime.so.1"))
				.filter(Files::exists)
				.findFirst();
			Prerequisites.require(library.isPresent(), "libfaketime");
			return library.orElseThrow().toString();
		}
	}

}
