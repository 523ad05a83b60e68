package dev.quartet.dashboard;

import java.io.IOException;
import java.net.URI;

import dev.quartet.dashboard.internal.control.Controls;
import dev.quartet.dashboard.internal.view.ProblemException;
import dev.quartet.spi.Formats;
import org.quartz.SchedulerException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.http.HttpStatus;
import org.springframework.scheduling.SchedulingException;
import org.springframework.web.servlet.function.HandlerFunction;
import org.springframework.web.servlet.function.RequestPredicates;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.ServerResponse;

/**
 * Maps everything under {@code /quartet}, behind one access check, and turns failures
 * into problem details.
 */
final class Routes {

	static final String API = "/quartet/api";

	private static final Logger logger = LoggerFactory.getLogger(Routes.class);

	private final RouterFunctions.Builder router = RouterFunctions.route();

	private final AccessControl access;

	private final Api api;

	private final Assets assets;

	Routes(AccessControl access, Api api, Assets assets) {
		this.access = access;
		this.api = api;
		this.assets = assets;
	}

	RouterFunction<ServerResponse> build() {
		// The pages' links are relative, so that they work under any context path or
		// proxy.
		get("/quartet", (request) -> ServerResponse.status(HttpStatus.FOUND).location(URI.create("quartet/")).build());
		get("/quartet/", (request) -> assets.serve("index.html"));
		get("/quartet/assets/{file}", (request) -> assets.serve(request.path("file")));
		get(API + "/openapi.yaml", (request) -> assets.serve("openapi.yaml"));
		get(API + "/session", api::session);
		get(API + "/overview", api::overview);
		get(API + "/nodes", api::nodes);
		get(API + "/jobs", api::jobs);
		get(API + "/jobs/{job}", api::job);
		post(API + "/jobs/{job}/runs", api::start);
		post(API + "/jobs/{job}/pause", api.onJob(Controls::pause));
		post(API + "/jobs/{job}/resume", api.onJob(Controls::resume));
		get(API + "/triggers", api::triggers);
		post(API + "/triggers/{trigger}/pause", api.onTrigger(Controls::pause));
		post(API + "/triggers/{trigger}/resume", api.onTrigger(Controls::resume));
		post(API + "/triggers/{trigger}/reset", api.onTrigger(Controls::reset));
		get(API + "/runs", api::runs);
		get(API + "/runs/{run}", api::run);
		post(API + "/runs/{run}/cancel", api::cancel);
		post(API + "/runs/{run}/retry", api::retry);
		router.route(RequestPredicates.path("/quartet/**"), guarded((request) -> {
			throw ProblemException
				.notFound("There is no " + request.http().method() + " at this path; see " + API + "/openapi.yaml.");
		}));
		return router.build();
	}

	private void get(String path, Handler handler) {
		router.GET(path, guarded(handler));
	}

	private void post(String path, Handler handler) {
		router.POST(path, guarded(handler));
	}

	private HandlerFunction<ServerResponse> guarded(Handler handler) {
		return (request) -> {
			try {
				return handler.handle(access.authorize(request));
			}
			catch (ProblemException problem) {
				return Responses.problem(problem.status(), String.valueOf(problem.getMessage()));
			}
			catch (SchedulerException | SchedulingException ex) {
				logger.warn("A request to the dashboard failed: {}", Formats.oneLine(ex));
				return Responses.problem(HttpStatus.SERVICE_UNAVAILABLE,
						"The scheduler could not answer; this node's log has the cause.");
			}
		};
	}

	@FunctionalInterface
	interface Handler {

		ServerResponse handle(ApiRequest request) throws SchedulerException, IOException;

	}

}
