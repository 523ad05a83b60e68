package dev.quartet.dashboard;

import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

import dev.quartet.Run;
import dev.quartet.RunHandle;
import dev.quartet.dashboard.internal.control.Controls;
import dev.quartet.dashboard.internal.view.ClusterViews;
import dev.quartet.dashboard.internal.view.JobViews;
import dev.quartet.dashboard.internal.view.NameResolver;
import dev.quartet.dashboard.internal.view.RunStatus;
import dev.quartet.dashboard.internal.view.RunViews;
import dev.quartet.dashboard.internal.view.TriggerViews;
import dev.quartet.spi.LocalNode;
import dev.quartet.spi.TriggerSummary;
import org.jspecify.annotations.Nullable;
import org.quartz.JobKey;
import org.quartz.Scheduler;
import org.quartz.SchedulerException;
import org.quartz.Trigger;

import org.springframework.web.servlet.function.ServerResponse;

/**
 * Answers the API's requests from the views and the controls.
 */
final class Api {

	private static final int MAX_HOURS = 24;

	private final LocalNode node;

	private final NameResolver names;

	private final ClusterViews cluster;

	private final JobViews jobs;

	private final TriggerViews triggers;

	private final RunViews runs;

	private final Controls controls;

	Api(LocalNode node, Scheduler scheduler) {
		this.node = node;
		this.names = new NameResolver(node);
		this.cluster = new ClusterViews(node, scheduler);
		this.triggers = new TriggerViews(node);
		this.jobs = new JobViews(node, triggers);
		this.runs = new RunViews(node);
		this.controls = new Controls(node, scheduler);
	}

	ServerResponse session(ApiRequest request) {
		return Responses.json(new Session(request.caller().name(), request.operator(), node.now(),
				request.operator() ? request.caller().csrf().get() : null));
	}

	ServerResponse overview(ApiRequest request) throws SchedulerException {
		return Responses.json(cluster.overview(request.number("hours", 1, MAX_HOURS)));
	}

	ServerResponse nodes(ApiRequest request) throws SchedulerException {
		return Responses.json(cluster.nodes(request.paging()));
	}

	ServerResponse jobs(ApiRequest request) throws SchedulerException {
		return Responses.json(jobs.list(request.text("q"), request.paging()));
	}

	ServerResponse job(ApiRequest request) throws SchedulerException {
		return Responses.json(jobs.detail(names.job(request.path("job")), request.operator()));
	}

	ServerResponse triggers(ApiRequest request) throws SchedulerException {
		return Responses.json(triggers.list(request.choices("state", Trigger.TriggerState.class), request.paging()));
	}

	ServerResponse runs(ApiRequest request) throws SchedulerException {
		String job = request.text("job");
		RunViews.Filter filter = new RunViews.Filter(request.choices("status", RunStatus.class),
				(job != null) ? names.jobOfRuns(job) : null, request.text("q"), request.time("before"));
		return Responses.json(runs.list(filter, request.paging()));
	}

	ServerResponse run(ApiRequest request) throws SchedulerException {
		return Responses.json(runs.detail(names.run(request.path("run")), request.operator()));
	}

	Routes.Handler onJob(Control<JobKey> control) {
		return (request) -> {
			JobKey job = names.job(request.path("job"));
			control.apply(controls, job, request.caller().name());
			return ServerResponse.noContent().build();
		};
	}

	Routes.Handler onTrigger(Control<TriggerSummary> control) {
		return (request) -> {
			control.apply(controls, names.trigger(request.path("trigger")), request.caller().name());
			return ServerResponse.noContent().build();
		};
	}

	ServerResponse start(ApiRequest request) throws SchedulerException, IOException {
		Duration wait = request.waitTime();
		return accepted(request, controls.start(names.job(request.path("job")), request.body(),
				request.idempotencyKey(), request.caller().name()), wait);
	}

	ServerResponse retry(ApiRequest request) throws SchedulerException {
		Duration wait = request.waitTime();
		Run run = names.run(request.path("run"));
		return accepted(request, controls.retry(run, request.caller().name()), wait);
	}

	ServerResponse cancel(ApiRequest request) throws SchedulerException {
		Run run = names.run(request.path("run"));
		controls.cancel(run, request.caller().name());
		return pending(run.id(), request.location("/runs/" + run.id()));
	}

	/** Waiting holds no thread: the node polls for all awaited runs in one query. */
	@SuppressWarnings("FutureReturnValueIgnored")
	private ServerResponse accepted(ApiRequest request, RunHandle run, @Nullable Duration wait) {
		String location = request.location("/runs/" + run.id());
		if (wait == null) {
			return pending(run.id(), location);
		}
		CompletableFuture<ServerResponse> response = run.completion()
			.orTimeout(wait.toMillis(), TimeUnit.MILLISECONDS)
			.thenApply((result) -> Responses.json(ServerResponse.ok().location(URI.create(location)),
					runs.finished(result, location)))
			.exceptionally((unfinished) -> pending(run.id(), location));
		return ServerResponse.async(response, wait.plusMinutes(1));
	}

	private static ServerResponse pending(String id, String location) {
		return Responses.json(ServerResponse.accepted().location(URI.create(location)), new Accepted(id, location));
	}

	@FunctionalInterface
	interface Control<T> {

		void apply(Controls controls, T subject, String actor) throws SchedulerException;

	}

	private record Session(String user, boolean operator, Instant now, Callers.@Nullable Csrf csrf) {
	}

	private record Accepted(String id, String location) {
	}

}
