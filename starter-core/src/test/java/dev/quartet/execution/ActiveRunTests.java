package dev.quartet.execution;

import java.time.Duration;
import java.util.List;

import dev.quartet.Outcome;
import dev.quartet.cluster.Lease;
import dev.quartet.cluster.Leases;
import org.junit.jupiter.api.Test;
import org.quartz.Job;
import org.quartz.JobBuilder;
import org.quartz.JobDataMap;
import org.quartz.JobDetail;
import org.quartz.spi.OperableTrigger;

import static org.assertj.core.api.Assertions.assertThat;

class ActiveRunTests {

	private final Lease lease = Lease.unlimited();

	@Test
	void jobThatWasToldToStopIsAbandonedThoughTheLeaseIsRenewedBeforeItReturns() {
		ActiveRun run = running(true);
		Leases.runOut(lease);
		assertThat(run.isCancelled()).isTrue();
		Leases.renew(lease);
		Ending ending = returned(run);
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

	private ActiveRun running(boolean exclusive) {
		JobDetail job = JobBuilder.newJob(Job.class).withIdentity("report").build();
		OperableTrigger trigger = new QueuedRun(RunIds.next(), job.getKey(), 1, 5, new JobDataMap()).toTrigger();
		Firing firing = Firing.of(trigger, 1, "node", new Firing.Traits(exclusive, true, true, true));
		ActiveRun run = new ActiveRun(firing, firing.bundle(job, trigger, null, 1, null), lease, new Host(),
				Duration.ofHours(1));
		assertThat(run.begin()).isTrue();
		assertThat(run.enterJob((context) -> {
		}, null)).isNull();
		return run;
	}

	private static Ending returned(ActiveRun run) {
		Report report = new Report();
		report.stop = run.leaveJob();
		return report.toEnding(run, null, new Execution(new Json(List.of()), false));
	}

	private static final class Host implements RunHost {

		@Override
		public long now() {
			return 2;
		}

		@Override
		public void checkStorable(JobDataMap data) {
		}

		@Override
		public void ended(ActiveRun run, Ending ending) {
		}

	}

}
