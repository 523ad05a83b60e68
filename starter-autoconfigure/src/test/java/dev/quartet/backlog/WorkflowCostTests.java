package dev.quartet.backlog;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

import dev.quartet.JobContext;
import dev.quartet.Jobs;
import dev.quartet.LimitType;
import dev.quartet.Outcome;
import dev.quartet.QuartzJob;
import dev.quartet.RunHandle;
import dev.quartet.autoconfigure.TestApps;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import org.springframework.util.Assert;

import static org.assertj.core.api.Assertions.assertThat;

/** Pins the statements of workflows, so that a regression shows without timing. */
@Tag("extended")
class WorkflowCostTests {

	@RegisterExtension
	final TestApps apps = new TestApps();

	private final Flows flows = new Flows();

	private Meter meter;

	private Jobs jobs;

	@ParameterizedTest
	@EnumSource
	void stepsReplaysAndChildrenCostTheSameInAnyNumber(Store store) {
		meter = new Meter(store);
		flows.meter = meter;
		jobs = meter.attachTo(store.app(apps)).withBean("flows", flows).start().getBean(Jobs.class);
		RunHandle flow = jobs.enqueue(new Lengthy());
		IntStream.range(0, 5).forEach((i) -> jobs.signal(flow.id(), "signal " + i, i));
		assertThat(flow.completion().orTimeout(1, TimeUnit.MINUTES).join().outcome()).isEqualTo(Outcome.SUCCEEDED);

		assertThat(flows.lastStep).containsOnlyOnce("COMMIT");
		assertThat(flows.lastReplay).filteredOn((sql) -> sql.toUpperCase(Locale.ROOT).contains("QRTZ_")).hasSize(1);
		assertThat(statementsToEndAChildOf(2_000)).isNotEmpty()
			.isEqualTo(statementsToEndAChildOf(2))
			.noneMatch((sql) -> sql.matches("(?is).*UPDATE \\S*QRTZ_(RUNS|STEPS).*"));
	}

	/** Only the first child can start, since the job of the others is held. */
	private List<String> statementsToEndAChildOf(int count) {
		jobs.limits("held").set(LimitType.CONCURRENCY, "0");
		String parent = jobs.enqueue(new Wide(count)).id();
		Node.patiently().until(() -> jobs.find(parent).orElseThrow().awaits() != null);
		meter.take();
		flows.ends.release();
		List<String> completions = new ArrayList<>();
		Node.patiently().until(() -> {
			meter.take()
				.stream()
				.filter((use) -> use.isOn("quartet-completions"))
				.map(Meter.Use::sql)
				.forEach(completions::add);
			return completions.contains("COMMIT");
		});
		return completions.subList(0, completions.indexOf("COMMIT"))
			.stream()
			.filter((sql) -> sql.toUpperCase(Locale.ROOT).contains("QRTZ_"))
			.toList();
	}

	static class Flows {

		final Semaphore ends = new Semaphore(0);

		volatile Meter meter;

		volatile List<String> lastReplay;

		volatile List<String> lastStep;

		@QuartzJob(name = "long", retries = 0)
		void lengthy(Lengthy payload, JobContext run) throws Exception {
			takeOwn();
			for (int i = 0; i < 5; i++) {
				run.step("step " + i, String.class, () -> "value");
				run.sleep("sleep " + i, Duration.ofMillis(1));
				run.awaitSignal("signal " + i, Integer.class, Duration.ofDays(1));
				run.awaitSignal("timeout " + i, Integer.class, Duration.ZERO);
				run.call("call " + i, new Child(false), String.class);
				run.fanOut("failure " + i, List.of(new Child(true))).get(0).outcome();
				run.fanOut("fan-out " + i, List.of(new Child(false), new Child(false)));
			}
			run.call("last call", new Child(false), String.class);
			lastReplay = takeOwn();
			run.step("last step", String.class, () -> "value");
			lastStep = takeOwn();
		}

		@QuartzJob(name = "child", retries = 0)
		String child(Child child) {
			Assert.state(!child.fails(), "Broken");
			return "value";
		}

		@QuartzJob(name = "wide")
		void wide(Wide wide, JobContext run) {
			run.fanOut("all",
					IntStream.range(0, wide.count()).mapToObj((i) -> (i == 0) ? new First() : new Held()).toList());
		}

		@QuartzJob(name = "first")
		void first(First first) throws InterruptedException {
			ends.acquire();
		}

		@QuartzJob(name = "held")
		void held(Held held) {
		}

		private List<String> takeOwn() {
			return meter.take()
				.stream()
				.filter((use) -> use.thread().equals(Thread.currentThread()))
				.map(Meter.Use::sql)
				.toList();
		}

	}

	record Lengthy() {
	}

	record Child(boolean fails) {
	}

	record Wide(int count) {
	}

	record First() {
	}

	record Held() {
	}

}
