package dev.quartet.jobs;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

import dev.quartet.Jobs;
import dev.quartet.Outcome;
import dev.quartet.QuartzJob;
import dev.quartet.Run;
import dev.quartet.RunHandle;
import dev.quartet.autoconfigure.TestApps;
import dev.quartet.testbed.JavaProcess;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

import org.springframework.beans.factory.annotation.Value;

import static dev.quartet.jobs.Support.patiently;
import static org.assertj.core.api.Assertions.assertThat;

/** A job kills its node each time, beside long runs that do no harm. */
@Tag("slow")
class CrashingJobTests {

	private static final int MAX_STARTS = 8;

	@RegisterExtension
	final TestApps apps = new TestApps();

	@Test
	void onlyTheRunThatKillsItsNodeIsGivenUp(@TempDir Path folder) throws IOException {
		String[] settings = { Support.QUICK_CHECK_INS, "quartet.cluster.grace=1500ms",
				"quartet.cluster.max-recoveries=2", "release=" + folder.resolve("release") };
		Jobs jobs = Support.jobs(apps.app(Mixed.class).with(settings).with("quartet.node.runs-jobs=false").start());
		List<RunHandle> runs = jobs.enqueueAll(Stream.of(false, true, false).map(Task::new).toList());
		RunHandle fatal = runs.get(1);

		for (int starts = 0; Support.lookUp(jobs, fatal).state() != Run.State.FINISHED; starts++) {
			assertThat(starts).isLessThan(MAX_STARTS);
			try (JavaProcess node = worker(settings)) {
				patiently().until(() -> !node.isAlive());
			}
			patiently().until(() -> Support.count(apps.sql(), "qrtz_runs WHERE state = 'RUNNING'") == 0);
		}
		Files.createFile(folder.resolve("release"));

		try (JavaProcess node = Support.ready(worker(settings))) {
			assertThat(runs).map((run) -> Support.resultOf(run).outcome())
				.containsExactly(Outcome.SUCCEEDED, Outcome.ABANDONED, Outcome.SUCCEEDED);
			assertThat(Support.resultOf(fatal).error()).contains("given up after 2 recoveries");
			assertThat(node.isAlive()).isTrue();
		}
	}

	private JavaProcess worker(String[] settings) {
		return Support.process(Mixed.class)
			.lean()
			.properties(apps.database().properties())
			.properties(settings)
			.start();
	}

	record Task(boolean fatal) {
	}

	static class Mixed {

		private final Path release;

		Mixed(@Value("${release}") String release) {
			this.release = Path.of(release);
		}

		@QuartzJob(name = "task")
		void run(Task task) throws InterruptedException {
			if (task.fatal()) {
				Runtime.getRuntime().halt(1);
			}
			while (!Files.exists(release)) {
				Thread.sleep(20);
			}
		}

	}

}
