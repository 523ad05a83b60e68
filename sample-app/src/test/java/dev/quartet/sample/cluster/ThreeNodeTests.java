package dev.quartet.sample.cluster;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

import dev.quartet.sample.TestDatabase;
import dev.quartet.sample.cluster.Ledger.Entry;
import dev.quartet.testbed.Database;
import dev.quartet.testbed.JavaProcess;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

@Tag("slow")
class ThreeNodeTests {

	private static final List<String> NODES = List.of("one", "two", "three");

	private static final Duration MINUTE = Duration.ofMinutes(1);

	private static final Duration PATIENCE = Duration.ofMinutes(3);

	@ParameterizedTest
	@EnumSource
	@Execution(ExecutionMode.CONCURRENT)
	void threeJvmsShareThirtyCronsAndFireEachTimeOnce(TestDatabase kind) {
		Database database = kind.create();
		Ledger ledger = new Ledger(database.dataSource());
		ledger.create();

		long from = runForAMinute(database, ledger);

		List<Entry> all = ledger.entries();
		List<Entry> minute = all.stream()
			.filter((entry) -> entry.dueAt() >= from && entry.dueAt() < from + MINUTE.toMillis())
			.toList();
		Map<String, Long> shares = minute.stream().collect(Collectors.groupingBy(Entry::node, Collectors.counting()));
		System.out.println(kind + ": " + minute.size() + " firings, shared as " + shares + ", ms late: "
				+ minute.stream().mapToLong(Entry::lateness).summaryStatistics());

		assertThat(all).extracting(Entry::firing).doesNotHaveDuplicates();
		assertThat(minute).extracting(Entry::firing).containsExactlyInAnyOrderElementsOf(firingsDue(from));
		assertThat(shares).containsOnlyKeys(NODES)
			.allSatisfy((node, share) -> assertThat(share).as(node).isGreaterThan(minute.size() / 10));
	}

	/** Returns the start of a minute throughout which all nodes were up. */
	private static long runForAMinute(Database database, Ledger ledger) {
		List<JavaProcess> nodes = NODES.stream().map((name) -> start(name, database)).toList();
		try {
			nodes.forEach((node) -> node.awaitOutput(LedgerNode.READY, PATIENCE));
			Instant from = Instant.now().truncatedTo(ChronoUnit.SECONDS).plusSeconds(1);
			await().pollDelay(MINUTE)
				.pollInterval(Duration.ofMillis(250))
				.atMost(PATIENCE)
				.until(() -> ledger.jobsThatReached(from.plus(MINUTE).toEpochMilli()) == LedgerNode.JOBS);
			assertThat(nodes).allMatch(JavaProcess::isAlive);
			nodes.forEach(JavaProcess::terminate);
			nodes.forEach((node) -> node.awaitExit(PATIENCE));
			return from.toEpochMilli();
		}
		finally {
			nodes.forEach(JavaProcess::close);
		}
	}

	private static JavaProcess start(String name, Database database) {
		return JavaProcess.of(LedgerNode.class)
			.properties(database.properties())
			.properties("spring.quartz.properties.org.quartz.scheduler.instanceId=" + name)
			.logFile(Path.of("target", "node-logs", database.name() + "-" + name + ".log"))
			.start();
	}

	private static List<String> firingsDue(long from) {
		List<String> firings = new ArrayList<>();
		for (long dueAt = from; dueAt < from + MINUTE.toMillis(); dueAt += 1000) {
			for (int job = 0; job < LedgerNode.JOBS; job++) {
				firings.add(new Entry("job-" + job, dueAt, 0, "").firing());
			}
		}
		return firings;
	}

}
