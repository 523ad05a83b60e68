package dev.quartet.sample.shipping;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

import com.jayway.jsonpath.JsonPath;
import dev.quartet.Jobs;
import dev.quartet.Outcome;
import dev.quartet.Run;
import dev.quartet.sample.ShopApplication;
import dev.quartet.testbed.Database;
import dev.quartet.testbed.TestPostgres;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/** Real servers. The one that callers reach runs no jobs, so they wait for a worker. */
@Tag("extended")
class QuoteEndpointTests {

	private static final int CALLERS = 2_000;

	private static final int WAVE = 20;

	private static final Duration PATIENCE = Duration.ofMinutes(3);

	private final Database database = TestPostgres.newDatabase();

	private final ExecutorService clientThread = Executors.newSingleThreadExecutor();

	private final HttpClient http = HttpClient.newBuilder()
		.version(HttpClient.Version.HTTP_1_1)
		.executor(clientThread)
		.build();

	private final List<ConfigurableApplicationContext> nodes = new ArrayList<>();

	@AfterEach
	void stop() {
		nodes.forEach(ConfigurableApplicationContext::close);
		clientThread.shutdownNow();
	}

	@Test
	@Tag("slow")
	void twoThousandCallersWaitWithoutAThreadEach() {
		ConfigurableApplicationContext front = startFront("10m");
		List<CompletableFuture<HttpResponse<String>>> replies = new ArrayList<>();

		addCallers(front, replies, 100);
		int threadsForFew = ManagementFactory.getThreadMXBean().getThreadCount();
		addCallers(front, replies, CALLERS);
		int threadsForAll = ManagementFactory.getThreadMXBean().getThreadCount();

		System.out.println("Threads with 100 callers: " + threadsForFew + ", with " + CALLERS + ": " + threadsForAll);
		assertThat(replies).hasSize(CALLERS).noneMatch(CompletableFuture::isDone);
		assertThat(threadsForAll - threadsForFew).isLessThan(2 * WAVE);

		start("--spring.main.web-application-type=none");
		for (int i = 0; i < CALLERS; i++) {
			HttpResponse<String> reply = answerOf(replies.get(i));
			assertThat(reply.statusCode()).isEqualTo(200);
			assertThat(JsonPath.<Integer>read(reply.body(), "$.cents")).isEqualTo(401 + i);
		}

		HttpResponse<String> failure = answerOf(ask(front, "AQ", 100));
		assertThat(failure.statusCode()).isEqualTo(502);
		assertThat(failure.body()).contains("The carrier gave no quote").doesNotContain("Exception");
		assertThat(runOf(front, failure).attempts()).singleElement()
			.satisfies((attempt) -> assertThat(attempt.error()).contains("does not deliver to AQ"));
	}

	@Test
	void callerWhoWaitsTooLongGetsATimeoutAndTheRunIsCancelled() {
		ConfigurableApplicationContext front = startFront("100ms");

		HttpResponse<String> reply = answerOf(ask(front, " de ", 100));

		assertThat(reply.statusCode()).isEqualTo(504);
		await().atMost(PATIENCE)
			.untilAsserted(() -> assertThat(runOf(front, reply).outcome()).contains(Outcome.CANCELLED));
	}

	/** In waves, since Tomcat adds threads for requests that arrive at one instant. */
	private void addCallers(ConfigurableApplicationContext front, List<CompletableFuture<HttpResponse<String>>> replies,
			int total) {
		Arrivals arrivals = front.getBean(Arrivals.class);
		while (replies.size() < total) {
			for (int i = 0; i < WAVE; i++) {
				replies.add(ask(front, "DE", 10 * (replies.size() + 1)));
			}
			await().pollInSameThread()
				.pollInterval(Duration.ofMillis(5))
				.atMost(PATIENCE)
				.until(() -> arrivals.waiting.get() == replies.size());
		}
	}

	private CompletableFuture<HttpResponse<String>> ask(ConfigurableApplicationContext node, String country,
			int grams) {
		String address = node.getEnvironment().resolvePlaceholders("http://127.0.0.1:${local.server.port}/quotes");
		return http.sendAsync(HttpRequest.newBuilder(URI.create(address))
			.header("Content-Type", "application/json")
			.POST(BodyPublishers.ofString("{\"country\": \"%s\", \"grams\": %d}".formatted(country, grams)))
			.build(), BodyHandlers.ofString());
	}

	private static HttpResponse<String> answerOf(CompletableFuture<HttpResponse<String>> reply) {
		return assertThat(reply).succeedsWithin(PATIENCE).actual();
	}

	private static Run runOf(ConfigurableApplicationContext node, HttpResponse<String> problem) {
		return node.getBean(Jobs.class).find(JsonPath.read(problem.body(), "$.runId")).orElseThrow();
	}

	private ConfigurableApplicationContext startFront(String timeout) {
		return start("--quartet.node.runs-jobs=false", "--server.port=0", "--shop.quote-timeout=" + timeout);
	}

	private ConfigurableApplicationContext start(String... args) {
		ConfigurableApplicationContext node = new SpringApplicationBuilder(ShopApplication.class, Arrivals.class)
			.properties(database.properties())
			.properties("logging.level.dev.quartet.sample=warn")
			.run(args);
		nodes.add(node);
		return node;
	}

	/** Counts the requests that have given their thread back and still wait. */
	static class Arrivals extends HttpFilter {

		private final AtomicInteger waiting = new AtomicInteger();

		@Override
		protected void doFilter(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
				throws IOException, ServletException {
			chain.doFilter(request, response);
			if (request.isAsyncStarted()) {
				waiting.incrementAndGet();
			}
		}

	}

}
