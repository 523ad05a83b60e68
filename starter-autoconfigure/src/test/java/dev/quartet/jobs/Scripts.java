package dev.quartet.jobs;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

import dev.quartet.Attempt;
import dev.quartet.Jobs;
import dev.quartet.QuartzJob;
import dev.quartet.RunHandle;

import static dev.quartet.jobs.Support.resultOf;

/**
 * A job that runs whatever a test hands it, so that many cases can share an application.
 */
class Scripts {

	private final Map<Integer, Script> scripts = new ConcurrentHashMap<>();

	private final AtomicInteger ids = new AtomicInteger();

	private final Jobs jobs;

	Scripts(Jobs jobs) {
		this.jobs = jobs;
	}

	@QuartzJob(name = "script", retries = 0)
	Object execute(Request request) throws Throwable {
		return scripts.get(request.id()).call();
	}

	RunHandle start(Script script) {
		int id = ids.incrementAndGet();
		scripts.put(id, script);
		return jobs.enqueue(new Request(id));
	}

	/** Runs the script and returns its only attempt. */
	Attempt attempt(Script script) {
		return lastAttemptOf(start(script));
	}

	/** Runs the script and returns the text that it returned. */
	String text(Script script) {
		return resultOf(start(script)).value(String.class);
	}

	Attempt lastAttemptOf(RunHandle run) {
		run.completion().orTimeout(20, TimeUnit.SECONDS).join();
		List<Attempt> attempts = Support.lookUp(jobs, run).attempts();
		return attempts.get(attempts.size() - 1);
	}

	interface Script {

		Object call() throws Throwable;

	}

	record Request(int id) {
	}

}
