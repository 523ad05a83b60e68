package dev.quartet.internal.execution;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

import dev.quartet.internal.cluster.Leases;
import dev.quartet.internal.run.AttemptResult;
import dev.quartet.internal.run.ClaimedRun;
import dev.quartet.internal.run.QueuedRun;
import dev.quartet.internal.run.RunIds;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.quartz.Job;
import org.quartz.JobBuilder;
import org.quartz.JobDataMap;
import org.quartz.JobDetail;
import org.quartz.JobKey;

import static org.assertj.core.api.Assertions.assertThat;

/** The pool's threads are tasks that the test runs by hand. */
@Tag("fast")
class WorkerPoolTests {

	private static final JobKey JOB = new JobKey("job");

	private static final Placement SLOW = new Placement(JOB, 2, false, false);

	private static final Placement QUICK = new Placement(JOB, 2, true, false);

	private static final Placement PREFETCHED = new Placement(JOB, 2, true, true);

	private final List<Runnable> threads = new ArrayList<>();

	private final List<String> ran = new ArrayList<>();

	private final WorkerPool pool = new WorkerPool(2, threads::add, (run) -> ran.add(run.claim().job().getName()));

	@Test
	void prefetchedRunsDoNotTakeTheThreadOfASlowRun() throws InterruptedException {
		pool.start(List.of(run("slow", SLOW), run("quick", QUICK)), List.of(run("next", PREFETCHED)), 0);

		threads.get(0).run();
		assertThat(ran).containsExactly("slow");
		assertThat(pool.load().free()).isOne();

		threads.get(1).run();
		assertThat(ran).containsExactly("slow", "quick", "next");
		assertThat(pool.load()).isEqualTo(Load.idle(2));
	}

	@Test
	void scheduleThatFindsNoThreadGoesBeforePrefetchedRuns() {
		pool.start(List.of(run("quick", QUICK), run("slow", SLOW)), List.of(run("next", PREFETCHED)), 0);
		pool.start(List.of(run("schedule", Placement.ALONE)), List.of(), 0);
		assertThat(threads).hasSize(2);

		threads.get(0).run();

		assertThat(ran).containsExactly("quick", "schedule", "next");
	}

	@Test
	void prefetchedRunsDoNotTakeAReservedThread() {
		Placement onOneThread = new Placement(JOB, 1, true, true);

		pool.start(List.of(), List.of(run("first", onOneThread), run("second", onOneThread)), 2);

		assertThat(threads).hasSize(1);
		threads.get(0).run();
		assertThat(ran).containsExactly("first", "second");
	}

	private static ActiveRun run(String name, Placement placement) {
		JobDetail job = JobBuilder.newJob(Job.class).withIdentity(name).build();
		ClaimedRun claim = ClaimedRun.of(new QueuedRun(RunIds.next(), job.getKey(), 1, 5, new JobDataMap()), 1, null,
				"node", new ClaimedRun.Traits(false, true, true, true));
		return new ActiveRun(claim, claim.bundle(job, 1), placement, Leases.unlimited(), new NoCompletions(),
				Duration.ofHours(1));
	}

	private static final class NoCompletions implements Completions {

		@Override
		public long now() {
			return 1;
		}

		@Override
		public void complete(ActiveRun run, AttemptResult result) {
			throw new AssertionError("The pool ended a run itself");
		}

	}

}
