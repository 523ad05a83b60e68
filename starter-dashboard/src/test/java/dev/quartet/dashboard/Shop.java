package dev.quartet.dashboard;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.quartet.JobContext;
import dev.quartet.Jobs;
import dev.quartet.Overlap;
import dev.quartet.QuartzJob;
import org.quartz.Job;
import org.quartz.JobExecutionContext;
import org.quartz.JobExecutionException;
import org.slf4j.MDC;

import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.util.Assert;

/**
 * The application that the tests look at. On its own it is a node without a web server.
 */
@EnableAutoConfiguration
class Shop {

	static final String ODD_NAME = "<img src=x onerror=\"document.title='hacked'\">/../%2F;\\Отчёт 日本";

	final AtomicBoolean carrierIsDown = new AtomicBoolean(true);

	final List<String> traces = new CopyOnWriteArrayList<>();

	private final ObjectProvider<Jobs> jobs;

	Shop(ObjectProvider<Jobs> jobs) {
		this.jobs = jobs;
	}

	public static void main(String[] args) {
		new SpringApplicationBuilder(Shop.class).web(WebApplicationType.NONE).run(args);
	}

	@QuartzJob(name = "invoices", cron = "0 0 2 1 1 *", zone = "Europe/Berlin",
			description = "Bills last year's orders")
	void invoices() {
	}

	@QuartzJob(name = "receipt", description = "Mails a receipt to the customer")
	String receipt(Receipt receipt) {
		return "Sent " + receipt.order();
	}

	@QuartzJob(name = "ship", retries = 1, backoff = "10ms", description = "Books a parcel with the carrier")
	void ship(Parcel parcel) {
		traces.add(MDC.get("traceId"));
		if (carrierIsDown.get()) {
			throw new IllegalStateException("The carrier refused " + parcel.label());
		}
	}

	@QuartzJob(name = "export", overlap = Overlap.FORBID, description = "Writes all orders to the warehouse")
	void export(JobContext context) throws InterruptedException {
		context.progress(40, "Writing orders");
		new CountDownLatch(1).await();
	}

	@QuartzJob(name = "render", retries = 0)
	void render(Drawing drawing) {
		Assert.notNull(drawing.shape(), "The drawing has no shape");
	}

	/** Enqueues its successor under its own key, and waits to be cancelled. */
	@QuartzJob(name = "poll")
	void poll(Poll poll) throws InterruptedException {
		if (poll.first()) {
			jobs.getObject().enqueue(new Poll(false), "inbox");
			new CountDownLatch(1).await();
		}
	}

	record Poll(boolean first) {
	}

	record Receipt(long order) {
	}

	record Parcel(String label) {
	}

	record Drawing(Shape shape, Class<?> tool, Map<Class<?>, String> colors) {
	}

	@JsonTypeInfo(use = JsonTypeInfo.Id.CLASS)
	interface Shape {

	}

	record Circle(int radius) implements Shape {
	}

	/** A plain job that can't be created while {@link #broken} is set. */
	public static class Plain implements Job {

		static volatile boolean broken;

		static volatile boolean quitting;

		public Plain() {
			if (broken) {
				throw new IllegalStateException("No licence");
			}
		}

		@Override
		public void execute(JobExecutionContext context) throws JobExecutionException {
			if (quitting && context.getJobDetail().getKey().getName().equals("quitter")) {
				JobExecutionException failure = new JobExecutionException("No more");
				failure.setUnscheduleFiringTrigger(true);
				throw failure;
			}
		}

	}

}
