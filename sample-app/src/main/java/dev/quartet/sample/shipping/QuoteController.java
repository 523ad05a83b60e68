package dev.quartet.sample.shipping;

import java.util.Objects;

import dev.quartet.Jobs;
import dev.quartet.RunHandle;
import dev.quartet.sample.ShopProperties;
import jakarta.validation.Valid;

import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.server.ResponseStatusException;

@RestController
class QuoteController {

	private final Jobs jobs;

	private final ShopProperties shop;

	QuoteController(Jobs jobs, ShopProperties shop) {
		this.jobs = jobs;
		this.shop = shop;
	}

	/** Any node may do the work, and no thread waits for it here. */
	@PostMapping("/quotes")
	DeferredResult<Quote> quote(@Valid @RequestBody Parcel parcel) {
		DeferredResult<Quote> reply = new DeferredResult<>(shop.quoteTimeout().toMillis());
		RunHandle run = jobs.enqueue(parcel);
		run.completion()
			.thenApply((result) -> Objects.requireNonNull(result.value(Quote.class)))
			.thenAccept(reply::setResult)
			.exceptionally((failure) -> {
				reply.setErrorResult(problem(HttpStatus.BAD_GATEWAY, "The carrier gave no quote", run));
				return null;
			});
		reply.onTimeout(() -> {
			reply.setErrorResult(problem(HttpStatus.GATEWAY_TIMEOUT, "The quote took too long", run));
			jobs.cancel(run.id());
		});
		return reply;
	}

	// The caller gets the run's id. The stack trace stays in the history, for operators.
	private static ResponseStatusException problem(HttpStatus status, String detail, RunHandle run) {
		ResponseStatusException problem = new ResponseStatusException(status, detail);
		problem.getBody().setProperty("runId", run.id());
		return problem;
	}

}
