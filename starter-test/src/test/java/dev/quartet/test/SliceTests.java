package dev.quartet.test;

import dev.quartet.Jobs;
import dev.quartet.Outcome;
import dev.quartet.QuartzJob;
import dev.quartet.autoconfigure.QuartetAutoConfiguration;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.test.context.junit.jupiter.SpringJUnitConfig;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

/**
 * Contexts that hold only a part of the application.
 */
@SpringJUnitConfig(SliceTests.Part.class)
class SliceTests {

	@Test
	void sliceWithoutASchedulerStartsAndSaysHowToGetOne(@Autowired TestScheduler scheduler) {
		assertThatIllegalStateException().isThrownBy(scheduler::runDue)
			.withMessageContaining("@ImportAutoConfiguration");
	}

	@Nested
	@ImportAutoConfiguration(QuartetAutoConfiguration.class)
	class WithTheImport {

		@Test
		void jobsRun(@Autowired TestScheduler scheduler, @Autowired Jobs jobs) {
			jobs.trigger("part");
			assertThat(scheduler.runDue().get(0).outcome()).contains(Outcome.SUCCEEDED);
		}

	}

	static class Part {

		@QuartzJob(name = "part")
		void run() {
		}

	}

}
