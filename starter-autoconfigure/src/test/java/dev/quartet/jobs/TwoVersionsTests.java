package dev.quartet.jobs;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

import javax.tools.ToolProvider;

import dev.quartet.Jobs;
import dev.quartet.autoconfigure.TestApps;
import dev.quartet.testbed.JavaProcess;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

import static dev.quartet.jobs.Support.patiently;
import static dev.quartet.jobs.Support.ready;
import static org.assertj.core.api.Assertions.assertThat;

/** Two builds of one application, each compiled here and blind to the other's classes. */
@Tag("slow")
class TwoVersionsTests {

	private static final String SHOP = """
			package shop;

			import dev.quartet.*;
			import org.quartz.*;
			import org.springframework.context.annotation.Bean;

			public class Shop {
				static final String CRON = "%s";

				@QuartzJob(name = "report", cron = CRON) void report() { }
				@QuartzJob(name = "tick", every = "100ms") void tick() { }
				@QuartzJob(name = "ship") String ship(Parcel parcel) { return parcel.to(); }

				public record Parcel(String to) { }
				public static class Plain implements Job { public void execute(JobExecutionContext context) { } }

				@Bean JobDetail plain() { return JobBuilder.newJob(Plain.class).storeDurably().build(); }
				@Bean Trigger yearly(JobDetail plain) {
					return TriggerBuilder.newTrigger().forJob(plain).withSchedule(CronScheduleBuilder.cronSchedule(CRON)).build();
				}
				%s
			}""";

	private static final String NEW_JOBS = """
			@QuartzJob(name = "newMethod", every = "100ms") void newMethod() { }

			public static class New implements Job { public void execute(JobExecutionContext context) { } }

			@Bean JobDetail newClass() { return JobBuilder.newJob(New.class).withIdentity("newClass").storeDurably().build(); }
			@Bean Trigger often() {
				return TriggerBuilder.newTrigger().forJob("newClass")
					.withSchedule(SimpleScheduleBuilder.simpleSchedule().withIntervalInMilliseconds(100).repeatForever()).build();
			}""";

	private static final String OLD_CRON = "0 0 2 1 JAN ?";

	private static final String NEW_CRON = "0 0 3 1 JAN ?";

	@RegisterExtension
	final TestApps apps = new TestApps();

	@TempDir
	Path folder;

	private final List<JavaProcess> nodes = new ArrayList<>();

	@AfterEach
	void stop() {
		nodes.forEach(JavaProcess::close);
	}

	@Test
	void rollAndRollbackLeaveWhatTheLiveNodesDeclare() throws IOException {
		Path oldBuild = compile("old", SHOP.formatted(OLD_CRON, ""));
		Path newBuild = compile("new", SHOP.formatted(NEW_CRON, NEW_JOBS));
		JavaProcess old = ready(start(oldBuild, "old1"));
		assertThat(crons()).containsExactly(OLD_CRON, OLD_CRON);

		// Only the old node takes work, so it is sure to meet the jobs that it lacks.
		JavaProcess idle = ready(start(newBuild, "new1", "quartet.node.runs-jobs=false"));
		assertThat(crons()).containsExactly(NEW_CRON, NEW_CRON);
		old.awaitOutput("can't load shop.Shop$New", Support.PATIENCE);
		int ticks = count("qrtz_history WHERE job_name = 'tick'");
		patiently().until(() -> count("qrtz_history WHERE job_name = 'tick'") > ticks + 3);
		assertThat(
				count("qrtz_triggers WHERE job_name LIKE 'new%' AND trigger_state = 'WAITING' AND prev_fire_time < 0"))
			.isEqualTo(2);

		// An old node that restarts in the middle of the roll takes nothing back.
		JavaProcess working = start(newBuild, "new2");
		JavaProcess restarted = ready(start(oldBuild, "old2"));
		assertThat(crons()).containsExactly(NEW_CRON, NEW_CRON);

		ready(working);
		patiently()
			.until(() -> count("(SELECT DISTINCT job_name FROM qrtz_history WHERE job_name LIKE 'new%') jobs") == 2);
		assertThat(count(
				"qrtz_history WHERE job_name LIKE 'new%' AND (instance_name <> 'new2' OR outcome <> 'SUCCEEDED')"))
			.isZero();

		Stream.of(idle, working, restarted).forEach(JavaProcess::terminate);
		patiently().until(() -> crons().equals(List.of(OLD_CRON, OLD_CRON)));
		patiently().until(() -> count(
				"qrtz_triggers WHERE trigger_name IN ('newMethod', 'often') AND next_fire_time IS NULL") == 2);
		assertThat(count("qrtz_triggers WHERE trigger_state = 'ERROR'")).isZero();
	}

	/** This is what a restart by Boot's devtools does. */
	@Test
	void payloadsAndJobsComeFromTheClassLoaderOfTheRestartedApplication() throws Exception {
		URL[] build = { compile("old", SHOP.formatted(OLD_CRON, "")).toUri().toURL() };
		ClassLoader parent = Thread.currentThread().getContextClassLoader();
		for (String runsJobs : List.of("false", "true")) {
			try (URLClassLoader loader = new URLClassLoader(build, parent)) {
				Thread.currentThread().setContextClassLoader(loader);
				Jobs jobs = Support
					.jobs(apps.app(loader.loadClass("shop.Shop")).with("quartet.node.runs-jobs=" + runsJobs).start());
				jobs.enqueue(loader.loadClass("shop.Shop$Parcel").getConstructor(String.class).newInstance("Oslo"));
				jobs.trigger("plain");
				if (Boolean.parseBoolean(runsJobs)) {
					patiently().until(() -> count("qrtz_history WHERE job_name <> 'tick'") >= 4);
				}
				apps.close();
			}
			finally {
				Thread.currentThread().setContextClassLoader(parent);
			}
		}
		assertThat(count("qrtz_history WHERE job_name <> 'tick' AND outcome = 'SUCCEEDED'")).isEqualTo(4);
		assertThat(count("qrtz_history WHERE result = '\"Oslo\"'")).isEqualTo(2);
	}

	private Path compile(String version, String source) throws IOException {
		Path build = Files.createDirectory(folder.resolve(version));
		Path file = Files.writeString(build.resolve("Shop.java"), source);
		assertThat(ToolProvider.getSystemJavaCompiler()
			.run(null, null, null, "-proc:none", "-parameters", "-d", build.toString(), file.toString())).isZero();
		return build;
	}

	private JavaProcess start(Path build, String name, String... properties) {
		JavaProcess node = Support.process()
			.classPath(build + File.pathSeparator + System.getProperty("java.class.path"))
			.properties(apps.database().properties())
			.properties("spring.main.sources=shop.Shop", Support.NODE + name, Support.QUICK_CHECK_INS)
			.properties(properties)
			.start();
		nodes.add(node);
		return node;
	}

	private int count(String from) {
		return Support.count(apps.sql(), from);
	}

	private List<String> crons() {
		return apps.sql().queryForList("SELECT cron_expression FROM qrtz_cron_triggers", String.class);
	}

}
