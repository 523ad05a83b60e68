package dev.quartet.internal.store;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;

import org.quartz.DisallowConcurrentExecution;
import org.quartz.Job;
import org.quartz.JobDetail;
import org.quartz.JobExecutionContext;
import org.quartz.JobExecutionException;
import org.quartz.JobKey;
import org.quartz.PersistJobDataAfterExecution;
import org.quartz.Scheduler;
import org.quartz.SchedulerException;
import org.quartz.Trigger;
import org.quartz.TriggerKey;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Notes every run of the test jobs, and lets a test say what a job does.
 */
final class Ledger {

	private final List<Entry> entries = new CopyOnWriteArrayList<>();

	private final Map<JobKey, Job> behaviours = new ConcurrentHashMap<>();

	private final List<CountDownLatch> gates = new CopyOnWriteArrayList<>();

	void attachTo(Scheduler scheduler) throws SchedulerException {
		scheduler.getContext().put(Ledger.class.getName(), this);
	}

	void when(JobDetail job, Job behaviour) {
		behaviours.put(job.getKey(), behaviour);
	}

	/** Keeps the job's runs from ending until the returned gate is counted down. */
	CountDownLatch hold(JobDetail job) {
		CountDownLatch gate = new CountDownLatch(1);
		gates.add(gate);
		when(job, (context) -> {
			try {
				gate.await();
			}
			catch (InterruptedException ex) {
				throw new JobExecutionException(ex);
			}
		});
		return gate;
	}

	/** Like {@link #hold}, but the runs ignore a cancel. */
	CountDownLatch holdThroughCancel(JobDetail job) {
		CountDownLatch gate = new CountDownLatch(1);
		gates.add(gate);
		when(job, (context) -> {
			while (gate.getCount() > 0) {
				try {
					gate.await();
				}
				catch (InterruptedException ignored) {
					// Only the gate ends the run.
				}
			}
		});
		return gate;
	}

	void releaseAll() {
		gates.forEach(CountDownLatch::countDown);
	}

	List<Entry> entries() {
		return List.copyOf(entries);
	}

	/** Waits for at least so many runs to have begun, and returns all. */
	List<Entry> awaitRuns(int count) {
		TestCluster.eventually().untilAsserted(() -> assertThat(entries).hasSizeGreaterThanOrEqualTo(count));
		return entries();
	}

	List<Long> timesOf(Trigger trigger) {
		return entries.stream()
			.filter((entry) -> entry.trigger().equals(trigger.getKey()))
			.map(Entry::scheduledAt)
			.sorted()
			.toList();
	}

	/** A run that has begun. */
	record Entry(JobKey job, TriggerKey trigger, long scheduledAt, String node, boolean recovering,
			Map<String, Object> data) {

	}

	public static class PlainJob implements Job {

		@Override
		public void execute(JobExecutionContext context) throws JobExecutionException {
			try {
				Scheduler scheduler = context.getScheduler();
				Ledger ledger = (Ledger) scheduler.getContext().get(Ledger.class.getName());
				JobKey job = context.getJobDetail().getKey();
				ledger.entries.add(new Entry(job, context.getTrigger().getKey(),
						context.getScheduledFireTime().getTime(), scheduler.getSchedulerInstanceId(),
						context.isRecovering(), new HashMap<>(context.getMergedJobDataMap())));
				Job behaviour = ledger.behaviours.get(job);
				if (behaviour != null) {
					behaviour.execute(context);
				}
			}
			catch (JobExecutionException ex) {
				throw ex;
			}
			catch (SchedulerException ex) {
				throw new JobExecutionException(ex);
			}
		}

	}

	@DisallowConcurrentExecution
	@PersistJobDataAfterExecution
	public static class StatefulJob extends PlainJob {

	}

}
