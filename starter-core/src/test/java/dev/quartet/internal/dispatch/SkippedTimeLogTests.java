package dev.quartet.internal.dispatch;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.quartz.JobKey;
import org.quartz.TriggerKey;

import static org.assertj.core.api.Assertions.assertThat;

@Tag("fast")
class SkippedTimeLogTests {

	private static final long NOON = Instant.parse("2030-01-01T12:00:00Z").toEpochMilli();

	private final List<String> lines = new ArrayList<>();

	private final SkippedTimeLog log = new SkippedTimeLog(lines::add);

	@Test
	void writesTenLinesAMinuteAndThenSaysHowManyItLeftOut() {
		for (int i = 0; i < 5_000; i++) {
			skipAt(NOON + 7_000 + i);
		}
		assertThat(lines).hasSize(10);
		assertThat(lines.get(0)).startsWith("Job 'report' skipped its time 2030-01-01T12:00:00Z")
			.contains("7000 ms late");

		skipAt(NOON + 67_000);
		skipAt(NOON + 67_001);

		assertThat(lines.get(10)).endsWith("(4990 more were skipped since the last such line)");
		assertThat(lines.get(11)).endsWith("SKIPPED");
	}

	private void skipAt(long now) {
		log.skipped(new JobKey("report"), new TriggerKey("daily"), NOON, now);
	}

}
