package dev.quartet.dashboard;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;

import dev.quartet.ContextPropagator;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

import org.springframework.boot.test.context.runner.ReactiveWebApplicationContextRunner;
import org.springframework.web.reactive.function.server.RouterFunction;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;

import static org.assertj.core.api.Assertions.assertThat;

@Tag("extended")
class WebFluxAccessTests extends AccessContract {

	private static final Duration PATIENCE = Duration.ofSeconds(30);

	@Override
	String stack() {
		return Site.WEBFLUX;
	}

	@Override
	Class<?> routerType() {
		return RouterFunction.class;
	}

	@Override
	ReactiveWebApplicationContextRunner runner() {
		return new ReactiveWebApplicationContextRunner();
	}

	@Override
	List<Class<?>> sources() {
		return List.of(Abandonment.class);
	}

	@Test
	void actionRunsOffTheEventLoopAndOutlastsItsRequest() {
		Abandonment abandonment = site.bean(Abandonment.class);
		site.operator()
			.with("X-Abandon", "true")
			.sendUnchecked("POST", Routes.API + "/jobs/invoices/runs", null)
			.join();
		abandonment.abandoned.countDown();
		assertThat(abandonment.course).succeedsWithin(PATIENCE).isEqualTo("finished on a thread that may block");
	}

	/** Cancels a request in the middle of its action, as a client that goes away does. */
	static class Abandonment implements WebFilter, ContextPropagator {

		final CountDownLatch abandoned = new CountDownLatch(1);

		final CompletableFuture<String> course = new CompletableFuture<>();

		private final CompletableFuture<Boolean> begun = new CompletableFuture<>();

		private volatile boolean expected;

		@Override
		public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
			if (exchange.getRequest().getHeaders().getFirst("X-Abandon") == null) {
				return chain.filter(exchange);
			}
			expected = true;
			return chain.filter(exchange).takeUntilOther(Mono.fromFuture(begun).publishOn(Schedulers.parallel()));
		}

		@Override
		public void capture(Map<String, @Nullable String> context) {
			if (!expected || !begun.complete(true)) {
				return;
			}
			try {
				if (Schedulers.isInNonBlockingThread()) {
					course.complete("ran on the event loop");
					return;
				}
				abandoned.await();
				course.complete("finished on a thread that may block");
			}
			catch (InterruptedException ex) {
				course.complete("interrupted");
			}
		}

		@Override
		public AutoCloseable restore(Map<String, String> context) {
			return () -> {
			};
		}

	}

}
