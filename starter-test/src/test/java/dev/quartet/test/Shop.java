package dev.quartet.test;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;

import dev.quartet.JobContext;
import dev.quartet.Jobs;
import dev.quartet.QuartzJob;
import dev.quartet.RunOptions;
import org.quartz.Job;
import org.quartz.JobExecutionContext;

import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Lazy;

/**
 * The application under test.
 */
@SpringBootConfiguration
@EnableAutoConfiguration
class Shop {

	final List<String> done = new CopyOnWriteArrayList<>();

	@Lazy
	@Autowired
	Jobs jobs;

	@QuartzJob(name = "receipt", retries = 2, backoff = "10s")
	String send(Receipt receipt, JobContext run) {
		if (run.attempt() <= receipt.failures()) {
			throw new IllegalStateException("The mail server is down");
		}
		done.add("receipt " + receipt.order());
		return Thread.currentThread().getName();
	}

	@QuartzJob(name = "invoices", cron = "0 0 2 * * *", zone = "UTC")
	void invoices(JobContext run) {
		done.add("invoices " + run.scheduledAt());
	}

	@QuartzJob(name = "stock", every = "15m")
	void stock() {
	}

	@QuartzJob(name = "stuck", timeout = "100ms", retries = 0)
	void stuck() throws InterruptedException {
		new CountDownLatch(1).await();
	}

	@QuartzJob(name = "order")
	void order(Order order) {
		jobs.enqueue(new Receipt(order.id()));
	}

	/** Enqueues its successor first, so that an attempt that fails has a follower. */
	@QuartzJob(name = "poll", backoff = "5m")
	void poll(Poll poll, JobContext run) {
		if (poll.round() < 3) {
			jobs.enqueue(new Poll(poll.round() + 1, 0), RunOptions.after(Duration.ofMinutes(1)).key("poll"));
		}
		if (run.attempt() <= poll.failures()) {
			throw new IllegalStateException("The supplier is down");
		}
		done.add("poll " + poll.round());
	}

	record Poll(int round, int failures) {
	}

	record Order(int id) {
	}

	record Receipt(int order, int failures) {

		Receipt(int order) {
			this(order, 0);
		}

	}

	static class Plain implements Job {

		@Override
		public void execute(JobExecutionContext context) {
		}

	}

}
