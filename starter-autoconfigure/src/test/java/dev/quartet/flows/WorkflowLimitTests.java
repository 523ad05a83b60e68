package dev.quartet.flows;

import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

import dev.quartet.JobContext;
import dev.quartet.Jobs;
import dev.quartet.QuartzJob;
import dev.quartet.RunHandle;
import dev.quartet.RunResult;
import dev.quartet.autoconfigure.TestApps;
import dev.quartet.testbed.JavaProcess;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.quartz.Scheduler;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;

import static dev.quartet.flows.Node.awaitGo;
import static dev.quartet.flows.Node.errorOf;
import static dev.quartet.flows.Node.patiently;
import static dev.quartet.flows.Node.returnedBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;

/** The stated limits, and nodes that can't see a workflow through. */
@Tag("extended")
class WorkflowLimitTests {

	@RegisterExtension
	final TestApps apps = new TestApps();

	@Test
	void runRecordsAHundredThousandCallsAndNoMore() {
		Node node = new Node(apps.app());
		RunHandle flow = node.waiting(node.start((run, input) -> {
			awaitGo(run);
			run.step("last", () -> node.flows.did("last"));
			return run.step("one more", String.class, () -> node.flows.did("one more"));
		}));
		node.addSteps(flow.id(), 99_998);
		node.go(flow.id());
		assertThat(errorOf(flow)).contains("'one more' is one too many", "100,000");
		assertThat(node.flows.done()).containsExactly("last");
	}

	@Test
	void runRecordsThirtyTwoMebibytesAndNoMore() {
		Node node = new Node(apps.app());
		assertThat(errorOf(node.start((run, input) -> {
			for (int i = 0;; i++) {
				run.step("part " + i, String.class, () -> "x".repeat(1024 * 1024 - 2));
			}
		}))).contains("'part 32' is one too many", "32 MiB");
	}

	@Test
	void signalThatCommitsAfterItsNodeHasLeftWakesTheRun() {
		Node worker = new Node(apps.app());
		Node sender = new Node(apps.app().with("quartet.node.runs-jobs=false"));
		RunHandle flow = worker.waiting(worker.start((run, input) -> awaitGo(run)));
		sender.transaction().executeWithoutResult((status) -> {
			sender.go(flow.id());
			assertThatNoException().isThrownBy(sender.context.getBean(Scheduler.class)::shutdown);
			patiently().until(() -> worker.count("QRTZ_NODES") == 1);
		});
		assertThat(returnedBy(flow)).isEqualTo("went");
	}

	@Test
	@Tag("slow")
	void waitUnderQuartetRunFailsTheRunBeforeItStartsAnything() {
		try (JavaProcess process = process("quartet.run=small")) {
			assertThat(process.awaitExit(Duration.ofMinutes(2))).as(process::output).isOne();
			assertThat(process.output()).contains("'lines' has to wait, but quartet.run makes only one attempt");
		}
		assertThat(apps.sql().queryForList("SELECT job_name FROM qrtz_history", String.class)).containsExactly("small");
	}

	@Test
	@Tag("slow")
	void fanOutOfAHundredThousandFitsASmallHeap() {
		try (JavaProcess process = process()) {
			assertThat(process.awaitExit(Duration.ofMinutes(5))).as(process::output).isZero();
			assertThat(process.output()).contains("The sum is 4999950000");
		}
	}

	private JavaProcess process(String... properties) {
		return JavaProcess.of(Application.class)
			.lean()
			.jvmOptions("-Xmx96m", "-XX:+ExitOnOutOfMemoryError")
			.properties(apps.database().properties())
			.properties(properties)
			.start();
	}

	@EnableAutoConfiguration
	static class Application {

		public static void main(String[] args) {
			SpringApplication application = new SpringApplication(Application.class);
			application.setWebApplicationType(WebApplicationType.NONE);
			try (ConfigurableApplicationContext app = application.run(args)) {
				RunResult result = app.getBean(Jobs.class).trigger("large").completion().join();
				System.out.println("The sum is " + result.value(long.class));
			}
		}

		@QuartzJob(name = "small")
		void small(JobContext run) {
			run.fanOut("lines", List.of(new Line(1)));
		}

		@QuartzJob(name = "large")
		long large(JobContext run) {
			return run.fanOut("lines", IntStream.range(0, 100_000).mapToObj(Line::new).toList())
				.stream()
				.mapToLong((line) -> Long.parseLong(line.value(String.class).strip()))
				.sum();
		}

		/** All results together would not fit the heap. */
		@QuartzJob(name = "line")
		String line(Line line) {
			return line.number() + " ".repeat(1_000);
		}

	}

	record Line(int number) {
	}

}
