package dev.quartet.logs;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

import dev.quartet.autoconfigure.TestApps;
import dev.quartet.backlog.Store;
import dev.quartet.spi.RunLogs;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

@Tag("extended")
class LogsInMemoryTests extends LogContract {

	@Override
	TestApps.App app(TestApps apps) {
		return Store.H2.app(apps).with("spring.quartz.job-store-type=memory");
	}

	@Test
	void oldestLinesMakeRoomAndLeaveAGap() {
		String line = "x".repeat(8_000);
		List<String> ids = new ArrayList<>();
		for (int i = 0; i < 350; i++) {
			ids.add(node.run((run) -> IntStream.range(0, 8).forEach((unused) -> run.logger().info(line))));
		}
		assertThat(node.awaitLines(ids.get(349), 8)).hasSize(8);
		assertThat(node.log(ids.get(0))).extracting(RunLogs.Excerpt::lines, RunLogs.Excerpt::droppedAfter)
			.containsExactly(List.of(), 8L);
		assertThat(node.sql.queryForObject("SELECT sum(length(message)) FROM QRTZ_LOG_LINES", Long.class))
			.isBetween(10_000_000L, 16L * 1024 * 1024);
	}

}
