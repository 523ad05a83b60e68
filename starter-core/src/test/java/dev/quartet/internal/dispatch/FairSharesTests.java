package dev.quartet.internal.dispatch;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.quartz.JobKey;

import static org.assertj.core.api.Assertions.assertThat;

@Tag("fast")
class FairSharesTests {

	private static final JobKey QUICK = new JobKey("quick");

	private static final JobKey SLOW = new JobKey("slow");

	private static final JobKey THIRD = new JobKey("third");

	private static final Map<JobKey, Long> NANOS = Map.of(QUICK, 10L, SLOW, 1_000L, THIRD, 100L);

	private final FairShares shares = new FairShares();

	@Test
	void freeThreadsGoToTheJobsThatHaveFewest() {
		assertThat(shares.divide(7, List.of(SLOW, QUICK, THIRD), Map.of(SLOW, 6, QUICK, 1)))
			.isEqualTo(Map.of(QUICK, 3, THIRD, 4));
	}

	@Test
	void jobsThatShareOneThreadGetEqualTime() {
		assertThat(runOnOneThread(1_110, SLOW, QUICK, THIRD).values()).hasSize(3)
			.allSatisfy((nanos) -> assertThat(nanos).isBetween(9_000L, 11_000L));
	}

	@Test
	void jobSavesUpNoTimeWhileItHasNoRuns() {
		runOnOneThread(2, QUICK, THIRD);
		runOnOneThread(1_000, THIRD);

		assertThat(runOnOneThread(110, QUICK, THIRD).values()).hasSize(2)
			.allSatisfy((nanos) -> assertThat(nanos).isBetween(800L, 1_200L));
	}

	@Test
	void jobOwesNothingForTimeThatNobodyElseWanted() {
		runOnOneThread(1_000, SLOW);

		assertThat(runOnOneThread(202, QUICK, SLOW)).containsKey(SLOW);
	}

	/** Returns the time that each job got. */
	private Map<JobKey, Long> runOnOneThread(int runs, JobKey... jobs) {
		Map<JobKey, Long> used = new HashMap<>();
		for (int i = 0; i < runs; i++) {
			JobKey next = shares.divide(1, List.of(jobs), Map.of()).keySet().iterator().next();
			shares.charge(Map.of(next, NANOS.get(next)));
			used.merge(next, NANOS.get(next), Long::sum);
		}
		return used;
	}

}
