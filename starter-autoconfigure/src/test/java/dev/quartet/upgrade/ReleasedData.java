package dev.quartet.upgrade;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;

import dev.quartet.Jobs;
import dev.quartet.Run;
import dev.quartet.RunHandle;
import org.quartz.JobKey;
import org.quartz.Scheduler;
import org.quartz.TriggerKey;
import org.quartz.impl.matchers.GroupMatcher;

import org.springframework.jdbc.core.JdbcTemplate;

import static org.awaitility.Awaitility.await;

/**
 * Runs on the release, and leaves a run in every state until it is killed. The table
 * {@code named_runs} tells the tests their ids. There are three schedulers in the same
 * tables.
 */
final class ReleasedData {

	static final String SERIALIZED = "serialized";

	/** A scheduler with {@code useProperties}. */
	static final String PROPERTIES = "properties";

	static final String ALL_PAUSED = "all-paused";

	static final String NODE = "released";

	static final String WRITTEN = "The data is written";

	/** Has what JSON and a properties file must escape. */
	static final String AWKWARD = "Grüße \"=\\: 😀";

	private final Journal journal = new Journal();

	private final String name;

	private final Jobs jobs;

	private final Scheduler scheduler;

	private final JdbcTemplate sql;

	private ReleasedData(String name, String[] connection) {
		List<String> properties = new ArrayList<>(List.of(connection));
		properties.addAll(settings(name, NODE));
		ShopNode node = ShopNode.start(journal, properties);
		this.name = name;
		this.jobs = node.jobs();
		this.scheduler = node.scheduler();
		this.sql = node.bean(JdbcTemplate.class);
		sql.execute("CREATE TABLE IF NOT EXISTS named_runs (scheduler varchar(20), name varchar(20), id varchar(36))");
	}

	public static void main(String[] connection) throws Exception {
		new ReleasedData(SERIALIZED, connection).writeEveryState();
		new ReleasedData(PROPERTIES, connection).writeEveryState();
		new ReleasedData(ALL_PAUSED, connection).pauseAll();
		System.out.println(WRITTEN);
		Thread.currentThread().join();
	}

	static List<String> settings(String scheduler, String node) {
		return List.of(Shop.NODE + "=" + node, "spring.quartz.scheduler-name=" + scheduler, "quartet.cluster.grace=3s",
				"spring.quartz.properties.org.quartz.jobStore.useProperties=" + scheduler.equals(PROPERTIES));
	}

	private void writeEveryState() throws Exception {
		finish("succeeded", jobs.enqueue(new Shop.Mail("succeeded")));
		finish("failed", jobs.enqueue(new Shop.Mail("fail for good"), "failed"));
		jobs.cancel(name("cancelled", jobs.schedule(new Shop.Mail("cancelled"), ShopNode.LATER)));
		String retrying = name("retrying", jobs.enqueue(new Shop.Sync("fail once"), "retrying"));
		until(() -> !jobs.find(retrying).orElseThrow().attempts().isEmpty());
		writeError();

		jobs.enqueue(new Shop.Transfer("block transfer"), "running");
		nameRunning("running", "transfer");
		name("behind", jobs.enqueue(new Shop.Transfer("behind")));
		scheduler.triggerJob(new JobKey("reindex"));
		nameRunning("fired", "reindex");
		scheduler.triggerJob(Shop.IMPORT);
		nameRunning("fired plain", "import");

		scheduler.standby();
		name("queued", jobs.enqueue(new Shop.Mail(AWKWARD)));
		name("delayed", jobs.schedule(new Shop.Mail("delayed"), ShopNode.LATER, "delayed"));
		scheduler.pauseTrigger(triggerOf(name("paused run", jobs.enqueue(new Shop.Mail("paused run")))));
		name("before job pause", jobs.enqueue(new Shop.Archive("before")));
		scheduler.pauseJob(Shop.ARCHIVE);
		name("after job pause", jobs.enqueue(new Shop.Archive("after")));
		name("before group pause", jobs.trigger("reports.export"));
		scheduler.pauseJobs(GroupMatcher.jobGroupEquals(Shop.EXPORT.getGroup()));
		name("after group pause", jobs.trigger("reports.export"));
		scheduler.pauseJob(new JobKey("tick"));
	}

	/** The release finds the run's data damaged, and then someone repairs it. */
	private void writeError() throws Exception {
		scheduler.standby();
		RunHandle run = jobs.enqueue(new Shop.Mail("error"));
		String update = "UPDATE QRTZ_TRIGGERS SET job_data = ? WHERE trigger_name = ?";
		byte[] data = sql.queryForObject("SELECT job_data FROM QRTZ_TRIGGERS WHERE trigger_name = ?", byte[].class,
				run.id());
		sql.update(update, "damaged=\\uZZZZ".getBytes(StandardCharsets.UTF_8), run.id());
		scheduler.start();
		finish("error", run);
		sql.update(update, data, run.id());
	}

	private void pauseAll() throws Exception {
		scheduler.standby();
		name("before", jobs.enqueue(new Shop.Mail("before")));
		scheduler.pauseAll();
		name("after", jobs.enqueue(new Shop.Mail("after")));
	}

	static TriggerKey triggerOf(String runId) {
		return new TriggerKey(runId, "QUARTET_RUNS");
	}

	private void finish(String label, RunHandle run) {
		name(label, run);
		until(() -> jobs.find(run.id()).orElseThrow().state() == Run.State.FINISHED);
	}

	private void nameRunning(String label, String job) throws Exception {
		Callable<List<Journal.Event>> calls = () -> journal.all(Journal.Kind.BEGAN)
			.stream()
			.filter((event) -> event.job().equals(job))
			.toList();
		until(() -> !calls.call().isEmpty());
		name(label, calls.call().get(0).runId());
	}

	private String name(String label, RunHandle run) {
		return name(label, run.id());
	}

	private String name(String label, String runId) {
		sql.update("INSERT INTO named_runs VALUES (?, ?, ?)", name, label, runId);
		return runId;
	}

	private static void until(Callable<Boolean> condition) {
		await().forever().until(condition);
	}

}
