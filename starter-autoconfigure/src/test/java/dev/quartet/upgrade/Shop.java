package dev.quartet.upgrade;

import java.util.concurrent.CountDownLatch;

import dev.quartet.JobContext;
import dev.quartet.Overlap;
import dev.quartet.QuartzJob;
import org.quartz.Job;
import org.quartz.JobBuilder;
import org.quartz.JobDetail;
import org.quartz.JobExecutionContext;
import org.quartz.JobExecutionException;
import org.quartz.JobKey;

import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;

/**
 * The jobs of the application that is upgraded. They run on both versions, so they use
 * only the released API. The dumps hold their declarations.
 * <p>
 * A payload that has "fail" in it fails its first attempt. One that starts with "block"
 * waits in its first attempt until the node is told to release it, and "hold" in every
 * attempt.
 */
@Import(Traces.class)
class Shop {

	static final String NODE = "spring.quartz.properties.org.quartz.scheduler.instanceId";

	static final JobKey ARCHIVE = new JobKey("archive");

	static final JobKey EXPORT = new JobKey("export", "reports");

	static final JobKey IMPORT = new JobKey("import");

	private static final long WORK_MILLIS = 5;

	private final CountDownLatch released = new CountDownLatch(1);

	private final Journal journal;

	private final Traces traces;

	private final String node;

	Shop(Journal journal, Traces traces, @Value("${" + NODE + "}") String node) {
		this.journal = journal;
		this.traces = traces;
		this.node = node;
	}

	@QuartzJob(name = "mail", retries = 0)
	String mail(Mail mail, JobContext run) throws InterruptedException {
		return work(mail.text(), run);
	}

	@QuartzJob(name = "sync", retries = 1, backoff = "36500d", priority = 7)
	String sync(Sync sync, JobContext run) throws InterruptedException {
		return work(sync.text(), run);
	}

	@QuartzJob(name = "transfer", overlap = Overlap.FORBID)
	String transfer(Transfer transfer, JobContext run) throws InterruptedException {
		return work(transfer.text(), run);
	}

	@QuartzJob(name = "archive")
	String archive(Archive archive, JobContext run) throws InterruptedException {
		return work(archive.text(), run);
	}

	@QuartzJob(name = "reindex", cron = "0 0 0 1 1 ? 2099", zone = "UTC")
	void reindex(JobContext run) throws InterruptedException {
		work("block reindex", run);
	}

	@QuartzJob(name = "tick", cron = "${shop.tick:0 0 0 1 1 ? 2099}", zone = "UTC", overlap = Overlap.ALLOW)
	void tick(JobContext run) throws InterruptedException {
		work(run.scheduledAt().toString(), run);
	}

	@Bean
	static JobDetail exportJob() {
		return JobBuilder.newJob(Plain.class)
			.withIdentity(EXPORT)
			.usingJobData("text", "export")
			.storeDurably()
			.build();
	}

	@Bean
	static JobDetail importJob() {
		return JobBuilder.newJob(Plain.class)
			.withIdentity(IMPORT)
			.usingJobData("text", "block import")
			.requestRecovery()
			.storeDurably()
			.build();
	}

	void release() {
		released.countDown();
	}

	private String work(String text, JobContext run) throws InterruptedException {
		write(Journal.Kind.BEGAN, text, run);
		try {
			if (text.startsWith("hold") || (text.startsWith("block") && run.attempt() == 1)) {
				released.await();
			}
			if (text.contains("fail") && run.attempt() == 1) {
				throw new IllegalStateException("The first attempt fails");
			}
			Thread.sleep(WORK_MILLIS);
			return "did " + text;
		}
		finally {
			write(Journal.Kind.ENDED, text, run);
		}
	}

	private void write(Journal.Kind kind, String text, JobContext run) {
		journal.write(new Journal.Event(kind, node, run.job(), run.runId(), run.attempt(), text, traces.current(),
				System.currentTimeMillis()));
	}

	record Mail(String text) {
	}

	record Sync(String text) {
	}

	record Transfer(String text) {
	}

	record Archive(String text) {
	}

	public static class Plain implements Job {

		private final Shop shop;

		Plain(Shop shop) {
			this.shop = shop;
		}

		@Override
		public void execute(JobExecutionContext context) throws JobExecutionException {
			try {
				shop.work(context.getMergedJobDataMap().getString("text"), JobContext.of(context));
			}
			catch (InterruptedException ex) {
				throw new JobExecutionException(ex);
			}
		}

	}

}
