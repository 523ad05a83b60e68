package dev.quartet.benchmarks;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

import dev.quartet.Jobs;
import dev.quartet.Outcome;
import dev.quartet.Run;
import dev.quartet.RunFilter;
import dev.quartet.RunHandle;
import dev.quartet.RunOptions;
import dev.quartet.RunResult;
import dev.quartet.Schedule;
import org.quartz.JobKey;
import org.quartz.Scheduler;
import org.quartz.SchedulerException;

import org.springframework.util.Assert;

/**
 * The calls of {@link Jobs}.
 */
final class JobsOperations {

	static final RunOptions TOMORROW = RunOptions.after(Duration.ofDays(1));

	private static final RunFilter BATCH = RunFilter.all().job("batch");

	private static final RunFilter FAILING = RunFilter.all().job("failing");

	private final Jobs jobs;

	private final Scheduler scheduler;

	private final Input input;

	JobsOperations(Jobs jobs, Scheduler scheduler, Input input) {
		this.jobs = jobs;
		this.scheduler = scheduler;
		this.input = input;
	}

	List<Operation> single() throws Exception {
		Object echo = input.echo();
		String queued = jobs.enqueue(echo, TOMORROW.key("found")).id();
		String finished = jobs.enqueue(echo).completion().get().runId();
		Schedule yearly = Schedule.cron("0 7 1 7 *", "UTC");
		return List.of(
				Operation.of("enqueue with a delay and a priority",
						() -> jobs.enqueue(echo, TOMORROW.priority(7)).isNew()),
				Operation.of("enqueue with a new key", () -> jobs.enqueue(echo, TOMORROW.key(unique())).isNew()),
				Operation.of("enqueue with a taken key", () -> !jobs.enqueue(echo, TOMORROW.key("found")).isNew()),
				Operation.of("enqueue with replace",
						() -> !jobs.enqueue(echo, TOMORROW.key("replaced").replace()).id().isEmpty()),
				Operation.of("enqueue until completion()", () -> succeeds(jobs.enqueue(echo))),
				Operation.of("find, queued", () -> jobs.find(queued).isPresent()),
				Operation.of("find, finished", () -> jobs.find(finished).isPresent()),
				Operation.of("findByKey", () -> jobs.findByKey("echo", "found").isPresent()),
				Operation.of("findAll by key", () -> jobs.findAll(RunFilter.all().key("found")).runs().size() == 1),
				Operation.of("findAll, a page of a job",
						() -> !jobs.findAll(RunFilter.all().job("echo")).runs().isEmpty()),
				Operation.of("findAll without a match",
						() -> jobs.findAll(RunFilter.all().outcome(Outcome.TIMED_OUT)).runs().isEmpty()),
				Operation.prepared("cancel", () -> {
					String id = queuedRun();
					return () -> jobs.cancel(id);
				}), Operation.prepared("cancelByKey", () -> {
					jobs.enqueue(echo, TOMORROW.key("cancelled"));
					return () -> jobs.cancelByKey("echo", "cancelled");
				}), Operation.prepared("retry", () -> {
					String id = failedRuns(1).get(0).id();
					return () -> jobs.retry(id).id().equals(id);
				}), Operation.prepared("signal until completion()", () -> {
					RunHandle run = waitingRun();
					return () -> jobs.signal(run.id(), "approved", echo) && succeeds(run);
				}), Operation.of("repeat", () -> {
					jobs.repeat(unique(), echo, yearly);
					return true;
				}), Operation.prepared("schedules, a page of ten", () -> {
					IntStream.range(0, 10).forEach((i) -> jobs.repeat("listed-" + i, echo, yearly));
					return () -> jobs.schedules().list(null, 10).size() == 10;
				}), Operation.prepared("stopRepeating", () -> {
					jobs.repeat("stopped", echo, yearly);
					return () -> jobs.stopRepeating("stopped");
				}));
	}

	List<Operation> bulk() {
		int count = input.batch();
		List<InterfaceJobs.Batch> batch = Collections.nCopies(count, new InterfaceJobs.Batch(input.lines()));
		RunFilter queued = BATCH.state(Run.State.QUEUED);
		return List.of(new Operation("enqueueAll, each", count, () -> {
			jobs.cancelAll(queued);
			return () -> jobs.enqueueAll(batch, TOMORROW).size() == count;
		}), new Operation("cancelAll, each", count, () -> {
			jobs.cancelAll(queued);
			jobs.enqueueAll(batch, TOMORROW);
			return () -> jobs.cancelAll(queued) == count;
		}), new Operation("retryAll, each", count, () -> {
			failedRuns(count);
			return () -> jobs.retryAll(FAILING) == count;
		}), new Operation("completion() of finished runs in turn, each", count, () -> {
			List<RunHandle> runs = jobs.enqueueAll(batch);
			awaitAll(runs);
			return () -> runs.stream().allMatch(JobsOperations::succeeds);
		}), new Operation("erase, each", count, () -> {
			RunFilter these = BATCH.from(Instant.now().minusMillis(1));
			awaitAll(jobs.enqueueAll(batch));
			return () -> jobs.erase(these) >= count;
		}));
	}

	String queuedRun() {
		return jobs.enqueue(input.echo(), TOMORROW).id();
	}

	RunHandle waitingRun() throws Exception {
		RunHandle run = jobs.enqueue(new InterfaceJobs.Approval(input.lines()));
		Assert.state(Drain.await(() -> jobs.find(run.id()).orElseThrow().awaits() != null, Drain.LIMIT),
				"The workflow does not wait");
		return run;
	}

	/** Leaves their job paused, so that no retried run competes with the timed call. */
	List<RunHandle> failedRuns(int count) throws SchedulerException {
		jobs.cancelAll(FAILING.state(Run.State.QUEUED));
		scheduler.resumeJob(new JobKey("failing"));
		List<RunHandle> runs = jobs.enqueueAll(Collections.nCopies(count, new InterfaceJobs.Failing(input.lines())));
		awaitAll(runs);
		scheduler.pauseJob(new JobKey("failing"));
		return runs;
	}

	static String unique() {
		return UUID.randomUUID().toString();
	}

	static boolean succeeds(RunHandle run) {
		return run.completion().join().outcome() == Outcome.SUCCEEDED;
	}

	static List<RunResult> awaitAll(List<RunHandle> runs) {
		return runs.stream().map(RunHandle::completion).toList().stream().map(CompletableFuture::join).toList();
	}

}
