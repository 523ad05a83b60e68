package dev.quartet.dashboard;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

import dev.quartet.testbed.Database;
import dev.quartet.testbed.TestPostgres;
import org.junit.jupiter.api.Test;

import org.springframework.jdbc.core.JdbcTemplate;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Times the requests of each page on a small and on a ten times larger cluster, taking
 * turns so that both see the same load on the machine. It runs only when named with
 * {@code -Dtest}, and writes its table to {@code target/benchmark.md}.
 */
class DashboardBenchmark {

	private static final int JOBS = 10_000;

	private static final int RUNS_PER_JOB = 100;

	private static final int WARM_UP = 15;

	private static final int ROUNDS = 31;

	private static final String RUN = "00000000-0000-0000-0000-000000000064";

	/**
	 * A hundredth of the runs fail, and a tenth as many as have ended are queued for
	 * later.
	 */
	private static final String SEED = """
			INSERT INTO qrtz_job_details
			SELECT 'quartzScheduler', 'tenant-' || i, 'DEFAULT', NULL, 'dev.quartet.dashboard.Shop$Plain', true, false, false, false
			FROM generate_series(0, {jobs} - 1) i;
			INSERT INTO qrtz_triggers
			SELECT 'quartzScheduler', 'tenant-' || i, 'DEFAULT', 'tenant-' || i, 'DEFAULT', NULL, {now} + 86400000, -1, 5, 'WAITING', 'CRON', {now}, 0, NULL, 0
			FROM generate_series(0, {jobs} - 1) i;
			INSERT INTO qrtz_cron_triggers
			SELECT 'quartzScheduler', 'tenant-' || i, 'DEFAULT', '0 0 2 * * ?', 'UTC' FROM generate_series(0, {jobs} - 1) i;
			INSERT INTO qrtz_runs (run_id, due_at, priority, attempt, failures, recoveries, state, sched_name, job_group, job_name)
			SELECT md5(i::text)::uuid, {now} + 86400000, 5, 1, 0, 0, 'QUEUED', 'quartzScheduler', 'DEFAULT', 'receipt'
			FROM generate_series(1, {runs} / 10) i;
			INSERT INTO qrtz_history
			SELECT lpad(to_hex(i), 32, '0')::uuid, t - 20, t - 10, t, 1, true, 'quartzScheduler',
			       CASE WHEN i % 2 = 0 THEN 'receipt' ELSE 'tenant-' || i / 2 % {jobs} END, 'DEFAULT', NULL, NULL, 'node-' || i % 3,
			       CASE WHEN i % 100 = 0 THEN 'FAILED' ELSE 'SUCCEEDED' END, CASE WHEN i % 100 = 0 THEN repeat('at Shop.receipt ', 200) END
			FROM generate_series(1, {runs}) i, LATERAL (SELECT {now} - ({runs} - i)::bigint * 72000000 / {runs} AS t) ended;
			INSERT INTO qrtz_activity
			SELECT 'quartzScheduler', ended_at / 60000 * 60000, instance_name, count(*), 0, count(*), 10 * count(*), 10
			FROM qrtz_history GROUP BY 2, 3;
			ANALYZE
			""";

	@Test
	void timeEveryPage() throws IOException {
		StringBuilder table = new StringBuilder("| Page | A tenth, ms | Full size, ms | Ratio |\n|---|--:|--:|--:|\n");
		try (Site small = seeded(JOBS / 10); Site large = seeded(JOBS)) {
			List<Client> clients = List.of(small.operator(), large.operator());
			pages().forEach((page, paths) -> {
				double[][] millis = new double[2][ROUNDS];
				for (int round = -WARM_UP; round < ROUNDS; round++) {
					for (int size = 0; size < 2; size++) {
						millis[size][Math.max(round, 0)] = time(clients.get(size), paths);
					}
				}
				table.append(String.format(Locale.ROOT, "| %s | %.1f | %.1f | %.2f |%n", page, median(millis[0]),
						median(millis[1]), median(millis[1]) / median(millis[0])));
			});
		}
		Files.writeString(Path.of("target/benchmark.md"), table);
	}

	private static Map<String, List<String>> pages() {
		Map<String, List<String>> pages = new LinkedHashMap<>();
		pages.put("Overview, 24 hours", List.of("/overview?hours=24", "/runs?status=FAILED,TIMED_OUT,ABANDONED&limit=5",
				"/triggers?state=ERROR&limit=10"));
		pages.put("Jobs", List.of("/jobs?limit=25"));
		pages.put("Jobs, search without a match", List.of("/jobs?limit=25&q=nothing"));
		pages.put("The job with half of all runs and the queue", jobPage("receipt"));
		pages.put("A job without runs", jobPage("invoices"));
		pages.put("Runs", List.of("/runs"));
		pages.put("Runs, ten hours back", List.of("/runs?before=" + Instant.now().minus(Duration.ofHours(10))));
		pages.put("Runs, failed", List.of("/runs?status=FAILED,TIMED_OUT,ABANDONED"));
		pages.put("Runs, queued", List.of("/runs?status=QUEUED"));
		pages.put("Runs, queued, of the busy job", List.of("/runs?status=QUEUED&job=receipt"));
		pages.put("Runs, queued, of another job", List.of("/runs?status=QUEUED&job=invoices"));
		pages.put("Runs, search without a match", List.of("/runs?q=nothing"));
		pages.put("One run", List.of("/runs/" + RUN));
		pages.put("Nodes", List.of("/nodes"));
		pages.put("Triggers (API only)", List.of("/triggers"));
		return pages;
	}

	private static List<String> jobPage(String job) {
		return List.of("/jobs/" + job, "/runs?status=RUNNING&limit=10&job=" + job, "/runs?limit=10&job=" + job);
	}

	private static Site seeded(int jobs) {
		Database database = TestPostgres.newDatabase();
		Site site = Site.secured(database.properties());
		new JdbcTemplate(database.dataSource()).execute(SEED.replace("{jobs}", String.valueOf(jobs))
			.replace("{runs}", String.valueOf(jobs * RUNS_PER_JOB))
			.replace("{now}", String.valueOf(System.currentTimeMillis())));
		return site;
	}

	private static double time(Client client, List<String> paths) {
		long start = System.nanoTime();
		for (String path : paths) {
			assertThat(client.sendUnchecked("GET", Routes.API + path, null).join().status()).isEqualTo(200);
		}
		return (System.nanoTime() - start) / 1e6;
	}

	private static double median(double[] values) {
		return Arrays.stream(values).sorted().toArray()[values.length / 2];
	}

}
