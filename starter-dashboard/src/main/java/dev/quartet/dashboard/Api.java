package dev.quartet.dashboard;

import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

import dev.quartet.Run;
import dev.quartet.RunHandle;
import dev.quartet.dashboard.control.Controls;
import dev.quartet.dashboard.view.ClusterViews;
import dev.quartet.dashboard.view.JobViews;
import dev.quartet.dashboard.view.Names;
import dev.quartet.dashboard.view.RunViews;
import dev.quartet.dashboard.view.Status;
import dev.quartet.dashboard.view.TriggerViews;
import dev.quartet.internal.engine.Engine;
import dev.quartet.spi.TriggerFacts;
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

	private final Names names;

	private final ClusterViews cluster;

	private final JobViews jobs;

	private final TriggerViews triggers;

	private final RunViews runs;

	private final Controls controls;

	Api(Engine engine, Scheduler scheduler) {
		this.names = new Names(engine);
		this.cluster = new ClusterViews(engine, scheduler);
		this.triggers = new TriggerViews(engine);
		this.jobs = new JobViews(engine, triggers);
		this.runs = new RunViews(engine);
		this.controls = new Controls(engine, scheduler);
	}

	ServerResponse session(Call call) {
		return Responses.json(new Session(call.caller().name(), call.operator(), cluster.now(),
				call.operator() ? call.caller().csrf().get() : null));
	}

	ServerResponse overview(Call call) throws SchedulerException {
		return Responses.json(cluster.overview(call.number("hours", 1, MAX_HOURS)));
	}

	ServerResponse nodes(Call call) throws SchedulerException {
		return Responses.json(cluster.nodes(call.paging()));
	}

	ServerResponse jobs(Call call) throws SchedulerException {
		return Responses.json(jobs.list(call.text("q"), call.paging()));
	}

	ServerResponse job(Call call) throws SchedulerException {
		return Responses.json(jobs.detail(names.job(call.path("job")), call.operator()));
	}

	ServerResponse triggers(Call call) throws SchedulerException {
		return Responses.json(triggers.list(call.choices("state", Trigger.TriggerState.class), call.paging()));
	}

	ServerResponse runs(Call call) throws SchedulerException {
		String job = call.text("job");
		RunViews.Filter filter = new RunViews.Filter(call.choices("status", Status.class),
				(job != null) ? names.jobOfRuns(job) : null, call.text("q"), call.time("before"));
		return Responses.json(runs.list(filter, call.paging()));
	}

	ServerResponse run(Call call) throws SchedulerException {
		return Responses.json(runs.detail(names.run(call.path("run")), call.operator()));
	}

	Routes.Handler onJob(Control<JobKey> control) {
		return (call) -> {
			JobKey job = names.job(call.path("job"));
			control.apply(controls, job, call.caller().name());
			return ServerResponse.noContent().build();
		};
	}

	Routes.Handler onTrigger(Control<TriggerFacts> control) {
		return (call) -> {
			control.apply(controls, names.trigger(call.path("trigger")), call.caller().name());
			return ServerResponse.noContent().build();
		};
	}

	ServerResponse start(Call call) throws SchedulerException, IOException {
		Duration wait = call.waitTime();
		return accepted(call,
				controls.start(names.job(call.path("job")), call.body(), call.idempotencyKey(), call.caller().name()),
				wait);
	}

	ServerResponse retry(Call call) throws SchedulerException {
		Duration wait = call.waitTime();
		Run run = names.run(call.path("run"));
		return accepted(call, controls.retry(run, names.jobOf(run), call.caller().name()), wait);
	}

	ServerResponse cancel(Call call) throws SchedulerException {
		Run run = names.run(call.path("run"));
		controls.cancel(run, names.jobOf(run), call.caller().name());
		return pending(run.id(), call.location("/runs/" + run.id()));
	}

	/** The wait holds no thread: one query of the node's serves everyone who waits. */
	@SuppressWarnings("FutureReturnValueIgnored")
	private ServerResponse accepted(Call call, RunHandle run, @Nullable Duration wait) {
		String location = call.location("/runs/" + run.id());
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
