package dev.quartet.autoconfigure.observe;

import java.time.Instant;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.ToLongFunction;

import dev.quartet.spi.Backlog;
import dev.quartet.spi.ClusterReader;
import dev.quartet.spi.Formats;
import dev.quartet.spi.LocalNode;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.TimeGauge;
import org.jspecify.annotations.Nullable;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.core.task.SimpleAsyncTaskExecutor;

/**
 * Gauges of the whole cluster. They share one reading, which is taken only when they are
 * scraped, and are NaN while the database does not answer.
 */
final class ClusterMetrics {

	private static final Logger logger = LoggerFactory.getLogger(ClusterMetrics.class);

	private static final long MAX_AGE_NANOS = TimeUnit.SECONDS.toNanos(5);

	/**
	 * Half of Prometheus's default scrape timeout. A scrape that waited for the pool
	 * would lose all the application's meters.
	 */
	private static final long WAIT_SECONDS = 5;

	private final SimpleAsyncTaskExecutor readers = new SimpleAsyncTaskExecutor("quartet-gauges-");

	private final LocalNode node;

	private final MeterRegistry registry;

	private @Nullable Reading reading;

	private @Nullable Long readAt;

	ClusterMetrics(LocalNode node, MeterRegistry registry) {
		this.node = node;
		this.registry = registry;

		this.readers.setDaemon(true);
	}

	void register() {
		count("quartet.backlog", "Runs that are due and have not started", (now) -> now.backlog().due());
		count("quartet.running", "Attempts that nodes have claimed", (now) -> now.backlog().running());
		count("quartet.triggers.error", "Triggers in the state ERROR", (now) -> now.backlog().inError());
		count("quartet.nodes", "Nodes that are checking in", (now) -> now.liveNodes());
		time("quartet.backlog.age", "How long the oldest due run has waited",
				(now) -> now.backlog().longestWait().toMillis())
			.register(registry);
		for (JobKey job : node.declaredJobs()) {
			time("quartet.last.success", "When the job last succeeded, since 1970; 0 if it never has",
					(now) -> now.lastSuccesses().getOrDefault(job, Instant.EPOCH).toEpochMilli())
				.tag(JobTags.JOB, Formats.jobName(job))
				.register(registry);
		}
	}

	private void count(String name, String description, ToLongFunction<Reading> value) {
		Gauge.builder(name, () -> valueOf(value)).description(description).register(registry);
	}

	private TimeGauge.Builder<?> time(String name, String description, ToLongFunction<Reading> millis) {
		return TimeGauge.builder(name, () -> valueOf(millis), TimeUnit.MILLISECONDS).description(description);
	}

	private synchronized double valueOf(ToLongFunction<Reading> value) {
		if (readAt == null || System.nanoTime() - readAt > MAX_AGE_NANOS) {
			// A node that can't check in would only make the scrape wait for a
			// connection.
			reading = node.status().member() ? readInTime() : null;
			readAt = System.nanoTime();
		}
		return (reading != null) ? (double) value.applyAsLong(reading) : Double.NaN;
	}

	private @Nullable Reading readInTime() {
		try {
			return readers.submitCompletable(this::read).orTimeout(WAIT_SECONDS, TimeUnit.SECONDS).join();
		}
		catch (CompletionException ex) {
			logger.debug("The cluster's gauges could not be read", ex);
			return null;
		}
	}

	private Reading read() throws JobPersistenceException {
		ClusterReader cluster = node.cluster();
		return new Reading(cluster.backlog(), cluster.nodes().stream().filter((member) -> !member.silent()).count(),
				cluster.lastSuccesses());
	}

	private record Reading(Backlog backlog, long liveNodes, Map<JobKey, Instant> lastSuccesses) {
	}

}
