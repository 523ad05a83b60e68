package dev.quartet.jobs;

import java.util.List;
import java.util.concurrent.CompletableFuture;

import dev.quartet.Attempt;
import dev.quartet.Jobs;
import dev.quartet.Outcome;
import dev.quartet.Run;
import dev.quartet.RunHandle;
import dev.quartet.RunResult;
import dev.quartet.autoconfigure.TestApps;
import dev.quartet.testbed.JavaProcess;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

import org.springframework.context.ConfigurableApplicationContext;

import static dev.quartet.jobs.Support.jobs;
import static dev.quartet.jobs.Support.lookUp;
import static dev.quartet.jobs.Support.patiently;
import static dev.quartet.jobs.Support.resultOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

class AcrossNodesTests {

	@RegisterExtension
	final TestApps apps = new TestApps();

	@Test
	void nodesRunOnlyWhatTheirRolesAllowAndCallersHearOfIt() {
		Jobs front = jobs(apps.app(Work.class).with(Support.NODE + "front", "quartet.node.runs-jobs=false").start());
		RunHandle words = front.enqueue(new Work.Words("a", 2));
		RunHandle nap = front.enqueue(new Work.Nap());
		apps.app(Work.class).with(Support.NODE + "adder", "quartet.node.only-jobs=sum, sleep").start();
		RunHandle sum = front.enqueue(new Work.Sum(1, 2));
		assertThat(resultOf(sum).value(int.class)).isEqualTo(3);
		assertThat(lookUp(front, sum).attempts()).extracting(Attempt::node).containsExactly("adder");
		assertThat(lookUp(front, words).state()).isEqualTo(Run.State.QUEUED);

		patiently().until(() -> lookUp(front, nap).progress() != null);
		assertThat(front.cancel(nap.id())).isTrue();
		assertThat(resultOf(nap).outcome()).isEqualTo(Outcome.CANCELLED);
		assertThat(resultOf(nap).error()).contains("InterruptedException");

		apps.app(Work.class).start();
		assertThat(resultOf(words).value(String.class)).isEqualTo("aa");
	}

	@Test
	void timedOutJobThatIgnoresItsInterruptDoesNotOverlapOnAnotherNode() {
		Work shared = new Work();
		Jobs jobs = jobs(apps.app().withBean("work", shared).start());
		apps.app().withBean("work", shared).start();
		for (RunHandle run : List.of(jobs.trigger("stubborn"), jobs.trigger("stubborn"))) {
			assertThat(resultOf(run).outcome()).isEqualTo(Outcome.TIMED_OUT);
		}
		assertThat(shared.mostStubbornAtOnce).hasValue(1);
	}

	@Test
	void waitEndsWithItsNodeAndTheRunGoesOn() {
		ConfigurableApplicationContext front = apps.app(Work.class).with("quartet.node.runs-jobs=false").start();
		CompletableFuture<RunResult> waiting = jobs(front).enqueue(new Work.Sum(1, 2)).completion();
		front.close();
		assertThatThrownBy(() -> waiting.getNow(null)).hasMessageContaining("shut down");
		assertThat(Support.count(apps.sql(), "qrtz_runs WHERE state = 'QUEUED'")).isOne();
	}

	@Test
	@Tag("slow")
	void retryThatIsPendingWhenEveryNodeIsKilledStillRuns() {
		try (JavaProcess node = Support.process(Work.class, Starter.class)
			.properties(apps.database().properties())
			.properties(Support.NODE + "killed", "quartet.jobs.flaky.backoff=1h")
			.start()) {
			Support.ready(node);
			patiently().until(() -> Support.count(apps.sql(), "qrtz_history") == 1);
			node.kill();
		}
		// The hour passes, and its jitter.
		assertThat(apps.sql().update("UPDATE qrtz_runs SET due_at = due_at - 4400000")).isOne();
		Jobs jobs = jobs(apps.app(Work.class).with(Support.NODE + "next").start());
		String id = apps.sql().queryForObject("SELECT DISTINCT run_id::text FROM qrtz_history", String.class);
		patiently().until(() -> jobs.find(id).orElseThrow().outcome().isPresent());
		assertThat(jobs.find(id).orElseThrow().attempts())
			.extracting((attempt) -> attempt.node() + " " + attempt.outcome())
			.containsExactly("killed FAILED", "next SUCCEEDED");
	}

	static class Starter {

		Starter(Jobs jobs) {
			jobs.enqueue(new Work.Flaky(1, "second time lucky"));
		}

	}

}
