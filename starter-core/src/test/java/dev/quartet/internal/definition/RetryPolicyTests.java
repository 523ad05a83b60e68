package dev.quartet.internal.definition;

import java.time.Duration;
import java.util.LongSummaryStatistics;
import java.util.stream.LongStream;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static org.assertj.core.api.Assertions.assertThat;

@Tag("fast")
class RetryPolicyTests {

	@ParameterizedTest
	@CsvSource({ "0, 10, 12", "1, 20, 24", "5, 320, 384", "9, 3000, 3600", "2147483647, 3000, 3600" })
	void waitDoublesUpToTheCapAndIsSpreadOut(int failures, long leastSeconds, long mostSeconds) {
		RetryPolicy policy = new RetryPolicy(3, Duration.ofSeconds(10), Duration.ofHours(1));
		LongSummaryStatistics waits = LongStream.generate(() -> policy.waitMillis(failures))
			.limit(1_000)
			.summaryStatistics();
		assertThat(waits.getMin()).isBetween(leastSeconds * 1_000, leastSeconds * 1_050);
		assertThat(waits.getMax()).isBetween(mostSeconds * 950, mostSeconds * 1_000);
	}

	@Test
	void backoffAboveTheCapIsKept() {
		assertThat(new RetryPolicy(3, Duration.ofHours(2), Duration.ofHours(1)).waitMillis(2)).isBetween(7_200_000L,
				7_200_001L);
	}

}
