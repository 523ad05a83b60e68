package dev.quartet.internal.execution;

import java.time.Duration;

import dev.quartet.Outcome;
import dev.quartet.internal.cluster.Lease;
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

import static org.assertj.core.api.Assertions.assertThat;

@Tag("fast")
class ActiveRunTests {

	private final Lease lease = Leases.unlimited();

	@Test
	void jobThatWasToldToStopIsAbandonedThoughTheLeaseIsRenewedBeforeItReturns() {
		ActiveRun run = running(true);
		Leases.runOut(lease);
		assertThat(run.isCancelled()).isTrue();
		Leases.renew(lease);
		AttemptResult ending = returned(run);
		assertThat(ending.attempt().outcome()).isEqualTo(Outcome.ABANDONED);
		assertThat(ending.next()).as("its recovery").isNotNull();
	}

	@Test
	void jobThatMayOverlapOutlastsALateRenewal() {
		ActiveRun run = running(false);
		Leases.runOut(lease);
		assertThat(run.isCancelled()).isFalse();
		Leases.renew(lease);
		assertThat(returned(run).attempt().outcome()).isEqualTo(Outcome.SUCCEEDED);
	}

	@Test
	void resultCountsTheDataOfItsJobTowardsTheBacklog() {
		ActiveRun run = begun(new ClaimedRun.Traits(false, true, true, true, false, 100_000));

		assertThat(returned(run).size()).isGreaterThanOrEqualTo(100_000);
	}

	private ActiveRun begun(ClaimedRun.Traits traits) {
		JobDetail job = JobBuilder.newJob(Job.class).withIdentity("report").build();
		ClaimedRun claim = ClaimedRun.of(new QueuedRun(RunIds.next(), job.getKey(), 1, 5, new JobDataMap()), 1, null,
				"node", traits);
		ActiveRun run = new ActiveRun(claim, claim.bundle(job, 1), Placement.ALONE, lease, new Host(),
				Duration.ofHours(1));
		assertThat(run.begin()).isTrue();
		return run;
	}

	private ActiveRun running(boolean exclusive) {
		ActiveRun run = begun(new ClaimedRun.Traits(exclusive, true, true, true));
		assertThat(run.enterJob((context) -> {
		}, null)).isNull();
		return run;
	}

	private static AttemptResult returned(ActiveRun run) {
		AttemptReport report = new AttemptReport(null, false);
		report.stop = run.leaveJob();
		return report.toResult(run);
	}

	private static final class Host implements Completions {

		@Override
		public long now() {
			return 2;
		}

		@Override
		public void complete(ActiveRun run, AttemptResult ending) {
		}

	}

}
