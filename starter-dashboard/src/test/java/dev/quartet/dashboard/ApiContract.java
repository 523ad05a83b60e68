package dev.quartet.dashboard;

import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Date;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import java.util.stream.Stream;

import dev.quartet.Jobs;
import dev.quartet.RunHandle;
import dev.quartet.dashboard.internal.view.KeyRef;
import dev.quartet.internal.run.RunData;
import io.micrometer.tracing.ScopedSpan;
import io.micrometer.tracing.Tracer;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.quartz.CronScheduleBuilder;
import org.quartz.JobBuilder;
import org.quartz.JobDataMap;
import org.quartz.JobDetail;
import org.quartz.JobKey;
import org.quartz.Scheduler;
import org.quartz.SimpleScheduleBuilder;
import org.quartz.Trigger;
import org.quartz.TriggerBuilder;
import org.quartz.impl.matchers.GroupMatcher;
import tools.jackson.databind.JsonNode;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/**
 * What the API does on every store.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class ApiContract {

	@AutoClose
	Site site;

	Client operator;

	Jobs jobs;

	Scheduler scheduler;

	abstract String[] store();

	@BeforeAll
	void start() {
		site = Site.secured(store());
		operator = site.operator();
		jobs = site.bean(Jobs.class);
		scheduler = site.bean(Scheduler.class);
	}

	@Test
	void startAnswersWithTheRunsLocationAndRecordsWhoAsked() {
		Client.Answer answer = operator.post("/jobs/receipt/runs", "{\"order\": 9007199254740993}");
		String id = answer.text("id");
		assertThat(answer.status()).isEqualTo(202);
		assertThat(answer.headers().firstValue("Location")).hasValue("/shop/quartet/api/runs/" + id);
		JsonNode run = awaitStatus(id, "SUCCEEDED");
		assertThat(run.at("/content/result").asString()).isEqualTo("\"Sent 9007199254740993\"");
		assertThat(run.at("/actions/0/actor").asString()).isEqualTo("operator");
		await().until(() -> operator.read("/overview")
			.get("activity")
			.valueStream()
			.anyMatch((point) -> point.get("succeeded").asLong() > 0 && point.has("maxLatenessMillis")));
	}

	@Test
	void waitGivesTheResultOrElseTheLocation() {
		Client.Answer done = operator.post("/jobs/RECEIPT/runs?wait=1m", "{\"order\": 7}");
		assertThat(done.status()).isEqualTo(200);
		assertThat(done.text("result")).isEqualTo("Sent 7");
		Client.Answer pending = operator.post("/jobs/export/runs?wait=50ms");
		assertThat(pending.status()).isEqualTo(202);
		cancel(pending.text("id"));
	}

	@Test
	void moreCallersCanWaitThanTheServerHasThreads() {
		operator.post("/jobs/invoices/pause");
		List<CompletableFuture<Client.Answer>> waits = Stream
			.generate(() -> operator.send("POST", Routes.API + "/jobs/invoices/runs?wait=1m", null))
			.limit(20)
			.toList();
		await().until(() -> operator.read("/jobs/invoices").get("queued").asInt() == 20);
		assertThat(holds("invoices")).containsExactly("PAUSED");
		assertThat(operator.read("/jobs/invoices").get("paused").asBoolean()).isTrue();
		operator.post("/jobs/invoices/resume");
		assertThat(waits).allSatisfy((wait) -> assertThat(wait.join().text("status")).isEqualTo("SUCCEEDED"));
	}

	@Test
	void anIdempotencyKeyGivesOneRunToRacingAndLaterRequests() {
		Client keyed = operator.with("Idempotency-Key", "order 5");
		List<CompletableFuture<Client.Answer>> racing = Stream
			.generate(() -> keyed.send("POST", Routes.API + "/jobs/receipt/runs", "{\"order\":5}"))
			.limit(8)
			.toList();
		String id = racing.get(0).join().text("id");
		assertThat(racing).allSatisfy((answer) -> assertThat(answer.join().text("id")).isEqualTo(id));
		awaitStatus(id, "SUCCEEDED");
		Client.Answer later = keyed.post("/jobs/receipt/runs?wait=1m", " { \"order\": 5 } ");
		assertThat(List.of(later.text("id"), later.text("result"))).containsExactly(id, "Sent 5");
		assertThat(operator.read("/runs/" + id).get("attempts").size()).isEqualTo(1);
		assertThat(keyed.post("/jobs/receipt/runs", "{\"order\":6}").status()).isEqualTo(422);
		assertThat(keyed.post("/jobs/invoices/runs?wait=1m").text("id")).isNotEqualTo(id);
	}

	@Test
	void aFailedRunIsFoundByItsErrorAndRetried() {
		site.bean(Shop.class).carrierIsDown.set(true);
		String id = operator.post("/jobs/ship/runs?wait=1m", "{\"label\":\"Überseekiste\"}").text("id");
		JsonNode found = operator.read("/runs?status=Failed,timed-out&job=ship&q=" + encode("üBERSEE")).get("items");
		assertThat(found.valueStream().map((run) -> run.get("id").asString() + " " + run.get("last")))
			.containsExactly(id + " true", id + " false");
		assertThat(operator.read("/runs?q=" + id.toUpperCase(Locale.ROOT)).get("items")).isEqualTo(found);
		assertThat(operator.read("/runs/" + id).at("/attempts/0/error").asString())
			.contains("at dev.quartet.dashboard.Shop.ship");
		site.bean(Shop.class).carrierIsDown.set(false);
		assertThat(operator.post("/runs/" + id + "/retry?wait=1m").text("status")).isEqualTo("SUCCEEDED");
		assertThat(operator.read("/runs/" + id).get("actions").findValuesAsString("kind")).containsExactly("RETRY",
				"START");
		assertThat(operator.post("/runs/" + id + "/retry").status()).isEqualTo(409);
		assertThat(operator.post("/runs/" + id + "/cancel").status()).isEqualTo(409);
	}

	@Test
	void everyAttemptContinuesTheCallersTrace() {
		Shop shop = site.bean(Shop.class);
		shop.carrierIsDown.set(true);
		shop.traces.clear();
		String trace = "0af7651916cd43dd8448eb211c80319c";
		operator.with("traceparent", "00-" + trace + "-b7ad6b7169203331-01").post("/jobs/ship/runs?wait=1m", "{}");
		Tracer tracer = site.bean(Tracer.class);
		ScopedSpan span = tracer.startScopedSpan("checkout");
		RunHandle enqueued = jobs.enqueue(new Shop.Parcel("traced"));
		span.end();
		enqueued.completion().join();
		assertThat(shop.traces).containsExactly(trace, trace, span.context().traceId(), span.context().traceId());
	}

	@Test
	void aRunThatTheFirstVersionStoredContinuesItsTrace() throws Exception {
		Shop shop = site.bean(Shop.class);
		shop.carrierIsDown.set(false);
		String trace = "4bf92f3577b34da6a3ce929d0e0e4737";
		JobDataMap stored = new JobDataMap();
		stored.put("QUARTET_PAYLOAD", "{}");
		stored.put("QUARTET_TRACE_traceparent", "00-" + trace + "-b7ad6b7169203331-01");
		scheduler.triggerJob(new JobKey("ship"), stored);
		await().until(() -> shop.traces.contains(trace) && ids("/runs?status=queued&job=ship").isEmpty()
				&& ids("/runs?status=running&job=ship").isEmpty());
	}

	@Test
	void aBlockedJobNamesTheRunThatBlocksIt() {
		String first = jobs.trigger("export").id();
		await().until(() -> operator.read("/runs/" + first).at("/progress/percent").asInt(0) == 40);
		String second = jobs.trigger("export").id();
		await().until(() -> holds("export").contains("BLOCKED"));
		assertThat(operator.read("/jobs/export").at("/holds/0/run").asString()).isEqualTo(first);
		assertThat(operator.read("/nodes").at("/items/0/runs").findValuesAsString("id")).contains(first);
		assertThat(ids("/runs?status=queued&job=export")).containsExactly(second);
		assertThat(ids("/runs?status=running&job=export")).containsExactly(first);
		cancel(second);
		cancel(first);
	}

	@Test
	void aRunThatWaitsForItsKeyIsQueuedDueAndExplained() {
		String first = jobs.enqueue(new Shop.Poll(true), "inbox").id();
		await().until(() -> holds("poll").contains("BLOCKED"));
		List<String> waiting = ids("/runs?status=queued&job=poll");

		assertThat(waiting).hasSize(1).doesNotContain(first);
		assertThat(operator.read("/runs/" + waiting.get(0)).get("status").asString()).isEqualTo("QUEUED");
		assertThat(operator.read("/jobs/poll").get("queued").asInt()).isEqualTo(1);
		assertThat(operator.read("/jobs/poll").get("running").asInt()).isEqualTo(1);
		assertThat(operator.read("/jobs/poll").at("/holds/0/message").asString()).contains("its key");
		await().until(() -> operator.read("/overview").get("due").asInt() == 1);

		operator.post("/jobs/poll/pause");
		assertThat(holds("poll")).containsExactly("PAUSED");
		assertThat(operator.read("/overview").get("due").asInt()).isZero();

		operator.post("/jobs/poll/resume");
		cancel(first);
		awaitStatus(waiting.get(0), "SUCCEEDED");
		assertThat(holds("poll")).isEmpty();
	}

	@Test
	void aJobThatWasResumedInAPausedGroupIsNotShownAsPaused() throws Exception {
		scheduler.addJob(plain("resumed", "seasonal"), true);
		scheduler.addJob(plain("held", "seasonal"), true);
		scheduler.pauseJobs(GroupMatcher.jobGroupEquals("seasonal"));

		operator.post("/jobs/seasonal.resumed/resume");

		assertThat(operator.post("/jobs/seasonal.resumed/runs?wait=1m").text("status")).isEqualTo("SUCCEEDED");
		assertThat(holds("seasonal.resumed")).isEmpty();
		assertThat(holds("seasonal.held")).containsExactly("PAUSED");
	}

	@Test
	void aTriggerThatItsJobUnscheduledShowsAsStoppedAndCanBeReset() throws Exception {
		Shop.Plain.quitting = true;
		try {
			scheduler.scheduleJob(plain("quitter", "tools"),
					TriggerBuilder.newTrigger()
						.withIdentity("quitter", "tools")
						.withSchedule(SimpleScheduleBuilder.repeatSecondlyForever())
						.build());
			await().until(
					() -> operator.read("/jobs/tools.quitter").at("/triggers/0/state").asString().equals("COMPLETE"));
		}
		finally {
			Shop.Plain.quitting = false;
		}
		try {
			assertThat(operator.read("/jobs/tools.quitter").at("/triggers/0/next")).isEmpty();
			assertThat(operator.read("/jobs/tools.quitter").at("/triggers/0/stopped").asBoolean()).isTrue();
			assertThat(holds("tools.quitter")).containsExactly("STOPPED");
			String trigger = operator.read("/jobs/tools.quitter").at("/triggers/0/id").asString();
			assertThat(operator.post("/triggers/" + trigger + "/reset").status()).isEqualTo(204);
			await().atMost(Duration.ofSeconds(15))
				.until(() -> ids("/runs?status=succeeded&job=tools.quitter").size() > 1);
			assertThat(holds("tools.quitter")).isEmpty();
		}
		finally {
			scheduler.deleteJob(new JobKey("quitter", "tools"));
		}
	}

	@Test
	void aTriggerInErrorShowsItsCauseAndCanBeReset() throws Exception {
		Shop.Plain.broken = true;
		try {
			scheduler.scheduleJob(plain("licensed", "tools"),
					TriggerBuilder.newTrigger()
						.withIdentity("often", "tools")
						.withSchedule(SimpleScheduleBuilder.repeatSecondlyForever())
						.build());
			await().until(() -> holds("tools.licensed").contains("ERROR"));
		}
		finally {
			Shop.Plain.broken = false;
		}
		assertThat(operator.read("/jobs/tools.licensed").at("/holds/0/message").asString()).contains("Last failure");
		assertThat(operator.read("/overview").get("errorTriggers").asInt()).isEqualTo(1);
		assertThat(operator.post("/triggers/" + ids("/triggers?state=error").get(0) + "/reset").status())
			.isEqualTo(204);
		await().until(() -> !ids("/runs?status=succeeded&job=tools.licensed").isEmpty());
		scheduler.deleteJob(new JobKey("licensed", "tools"));
	}

	@Test
	void viewersSeeNoPayloadResultOrJobData() throws Exception {
		scheduler.addJob(plain("keyed", null).getJobBuilder().usingJobData("password", "31337031337").build(), true);
		String queued = jobs.schedule(new Shop.Receipt(31337031337L), Instant.now().plusSeconds(3_600)).id();
		String done = operator.post("/jobs/receipt/runs?wait=1m", "{\"order\":31337031337}").text("id");
		for (String path : List.of("/runs/" + queued, "/runs/" + done, "/jobs/keyed")) {
			assertThat(operator.read(path).toString()).contains("31337031337");
			assertThat(site.viewer().read(path).toString()).doesNotContain("31337031337");
		}
		assertThat(List.of("/jobs", "/runs", "/runs?status=queued", "/triggers", "/nodes"))
			.allSatisfy((path) -> assertThat(site.viewer().read(path).toString()).doesNotContain("31337031337"));
		cancel(queued);
	}

	@ParameterizedTest
	@ValueSource(strings = { Shop.ODD_NAME, "..", "~AA", "a.b", "100%_", "ПИСЬМА" })
	void anyNameCanBeFoundAndActedOn(String name) throws Exception {
		scheduler.addJob(plain(name, null), true);
		JsonNode job = operator.read("/jobs?q=" + encode(name.toLowerCase(Locale.ROOT)))
			.get("items")
			.valueStream()
			.filter((found) -> found.get("name").asString().equals(name))
			.findFirst()
			.orElseThrow();
		String id = operator.post("/jobs/" + job.get("id").asString() + "/runs?wait=1m").text("id");
		assertThat(operator.read("/runs/" + id).at("/job/name").asString()).isEqualTo(name);
		assertThat(ids("/runs?job=" + job.get("id").asString())).containsExactly(id);
	}

	@Test
	void pagesHoldEveryItemOnce() throws Exception {
		JobDetail job = plain("paged", "lists");
		scheduler.addJob(job, true);
		List<String> triggers = new ArrayList<>();
		for (String group : List.of("A", "DEFAULT", "QUARTET", "QUARTET_RUNS2", "z")) {
			for (String name : List.of("a", "B", "c")) {
				Trigger trigger = TriggerBuilder.newTrigger()
					.withIdentity(name, group)
					.forJob(job)
					.startAt(Date.from(Instant.now().plusSeconds(3_600)))
					.build();
				scheduler.scheduleJob(trigger);
				triggers.add(KeyRef.of(trigger.getKey()).id());
			}
		}
		List<RunHandle> runs = jobs.enqueueAll(LongStream.range(0, 40).mapToObj(Shop.Receipt::new).toList());
		runs.forEach((run) -> run.completion().join());
		String queued = jobs.schedule(new Shop.Receipt(1), Instant.now().plusSeconds(3_600)).id();
		assertThat(allIds("/triggers?limit=2")).doesNotHaveDuplicates()
			.containsAll(triggers)
			.hasSameSizeAs(ids("/triggers"));
		assertThat(allIds("/jobs?limit=2")).isEqualTo(ids("/jobs"));
		assertThat(allIds("/runs?limit=7")).isEqualTo(ids("/runs?limit=200"))
			.containsAll(runs.stream().map(RunHandle::id).toList());
		assertThat(allIds("/runs?limit=7&q=receipt")).isEqualTo(ids("/runs?limit=200&job=receipt"));
		assertThat(ids("/runs?before=2001-01-01T00:00:00+01:00")).isEmpty();
		cancel(queued);
	}

	@Test
	void aLongQueueHidesNeitherTheScheduleNorItsOwnLength() throws Exception {
		JobKey key = new JobKey("render");
		scheduler.pauseJob(key);
		jobs.enqueueAll(Collections.nCopies(1_100, new Shop.Drawing(null, null, null)));
		scheduler.scheduleJob(TriggerBuilder.newTrigger()
			.forJob(key)
			.withIdentity("late", "z")
			.usingJobData(RunData.PAYLOAD, "{}")
			.withSchedule(CronScheduleBuilder.cronSchedule("0 0 2 1 1 ?"))
			.build());
		JsonNode job = operator.read("/jobs/render");
		assertThat(job.get("queued").asInt()).isEqualTo(100);
		assertThat(job.at("/triggers/0/next").size()).isEqualTo(3);
		assertThat(allIds("/runs?status=queued&job=render&limit=200")).hasSize(1_100).doesNotHaveDuplicates();
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|',
			textBlock = """
							/jobs/receipt/runs             |                                                         | 400 | send it as JSON
							/jobs/receipt/runs             | {"order": 1, "ordre": 1}                                | 400 | ordre
							/jobs/receipt/runs             | {"order": 1.5}                                          | 400 | Floating-point
							/jobs/receipt/runs             | {"order": 1} {"order": 2}                               | 400 | Trailing
							/jobs/receipt/runs             | {}                                                      | 400 | at 'order'
					/jobs/receipt/runs             | null                                                    | 400 | null
							/jobs/invoices/runs            | {"jobClass": "java.lang.Thread"}                        | 400 | takes no payload
							/jobs/render/runs              | {"shape": {"@class": "dev.quartet.dashboard.Shop$Circle", "radius": 1}} | 400 | may not name a class
							/jobs/render/runs              | {"tool": "java.lang.String"}                            | 400 | may not name a class
							/jobs/render/runs              | {"colors": {"java.lang.String": "red"}}                 | 400 | Cannot deserialize Map key
							/jobs/invoices/runs?wait=6m    |                                                         | 400 | 5m
							/jobs/invoices/runs?wait=soon  |                                                         | 400 | wait
							/jobs/missing/runs             |                                                         | 404 | missing
							/triggers/missing/reset        |                                                         | 404 | missing
							/runs/missing/cancel           |                                                         | 404 | missing
							/missing                       |                                                         | 404 | openapi
							""")
	void aBadActionIsAProblemThatNamesItsCause(String path, String body, int status, String cause) {
		assertProblem(operator.post(path, body), status, cause);
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			/jobs?limit=201             | limit
			/jobs?limit=0               | limit
			/jobs?cursor=!              | cursor
			/jobs?q=%00                 | NUL
			/runs?cursor=YQBiAGM        | cursor
			/runs?status=fine           | SUCCEEDED
			/runs?status=queued,failed  | lists of their own
			/runs?before=yesterday      | offset
			/overview?hours=25          | hours
			""")
	void aBadQueryIsAProblemThatNamesItsCause(String path, String cause) {
		assertProblem(operator.get(path), 400, cause);
	}

	@Test
	void aBodyMustBeJsonWithinTheLimit() {
		assertProblem(operator.post("/jobs/ship/runs", " ".repeat(ApiRequest.MAX_BODY_BYTES + 1)), 413, "1 MiB");
		assertProblem(operator.with("Content-Type", "application/x-www-form-urlencoded")
			.post("/jobs/ship/runs", "{\"label\":\"a\"}"), 415, "application/json");
	}

	static org.awaitility.core.ConditionFactory await() {
		return Awaitility.await()
			.atMost(Duration.ofMinutes(1))
			.pollDelay(Duration.ZERO)
			.pollInterval(Duration.ofMillis(50));
	}

	static JobDetail plain(String name, String group) {
		return JobBuilder.newJob(Shop.Plain.class).withIdentity(name, group).storeDurably().build();
	}

	List<String> holds(String job) {
		return operator.read("/jobs/" + job).get("holds").findValuesAsString("kind");
	}

	private void cancel(String id) {
		assertThat(operator.post("/runs/" + id + "/cancel").status()).isEqualTo(202);
		awaitStatus(id, "CANCELLED");
	}

	private JsonNode awaitStatus(String id, String status) {
		return await().until(() -> operator.read("/runs/" + id), (run) -> run.get("status").asString().equals(status));
	}

	private List<String> ids(String path) {
		return operator.read(path).get("items").valueStream().map((item) -> item.get("id").asString()).toList();
	}

	private List<String> allIds(String path) {
		return Stream
			.iterate(operator.read(path), Objects::nonNull,
					(page) -> page.has("next") ? operator.read(path + "&cursor=" + page.get("next").asString()) : null)
			.flatMap((page) -> page.get("items").valueStream())
			.map((item) -> item.get("id").asString())
			.toList();
	}

	private static void assertProblem(Client.Answer answer, int status, String cause) {
		assertThat(answer.status()).as(answer.body()).isEqualTo(status);
		assertThat(answer.headers().firstValue("Content-Type")).hasValue("application/problem+json");
		assertThat(answer.text("detail")).contains(cause);
	}

	private static String encode(String text) {
		return URLEncoder.encode(text, StandardCharsets.UTF_8);
	}

}
