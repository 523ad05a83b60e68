package dev.quartet.autoconfigure;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Set;

import dev.quartet.Misfire;
import dev.quartet.Overlap;
import dev.quartet.internal.definition.JobOptions;
import dev.quartet.internal.definition.JobSettings;
import dev.quartet.internal.support.Problems;
import org.jspecify.annotations.Nullable;

import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.convert.DurationUnit;
import org.springframework.format.annotation.DurationFormat;
import org.springframework.format.datetime.standard.DurationFormatterUtils;
import org.springframework.util.StringUtils;

/**
 * Quartet's own settings. Whatever Boot or Quartz has a property for uses that property.
 *
 * @param run Name of a job to run once in this process, which then exits. For a
 * Kubernetes CronJob.
 * @param defaults what annotations leave open
 * @param jobs Settings of single jobs, by name. They override the annotation.
 * @param scheduled the takeover of {@code @Scheduled} methods
 * @param node this node's role
 * @param cluster membership and recovery
 * @param history how long attempts are kept
 * @param datasource another database for the scheduler
 */
@ConfigurationProperties("quartet")
public record QuartetProperties(@Nullable String run, @DefaultValue Defaults defaults,
		@DefaultValue Map<String, Job> jobs, @DefaultValue Scheduled scheduled, @DefaultValue Node node,
		@DefaultValue Cluster cluster, @DefaultValue History history, @DefaultValue Datasource datasource) {

	boolean isOneShot() {
		return StringUtils.hasText(run);
	}

	void check(Problems problems) {
		requireAtLeast("cluster.grace", cluster.grace(), Duration.ofMillis(200), problems);
		requireAtLeast("cluster.poll-interval", cluster.pollInterval(), Duration.ofMillis(10), problems);
		requireAtLeast("cluster.keep-orphans", cluster.keepOrphans(), Duration.ofSeconds(1), problems);
		// Waiting callers read their results from the history.
		requireAtLeast("history.keep-successes", history.keepSuccesses(), Duration.ofSeconds(1), problems);
		requireAtLeast("history.keep-failures", history.keepFailures(), Duration.ofSeconds(1), problems);
		if (cluster.maxRecoveries() < 0) {
			problems.add("quartet.cluster.max-recoveries is negative.", "Use 0 or more.");
		}
	}

	private static void requireAtLeast(String key, Duration value, Duration least, Problems problems) {
		if (value.compareTo(least) < 0) {
			problems.add("quartet." + key + " is too short.",
					"Use at least " + DurationFormatterUtils.print(least, DurationFormat.Style.COMPOSITE) + ".");
		}
	}

	/**
	 * The overrides come from {@link JobOverrides}, which reads more names than
	 * {@code jobs}.
	 */
	JobSettings jobSettings(Map<String, JobOptions> overrides) {
		JobOptions options = JobOptions.builder()
			.zone(defaults.zone())
			.misfire(defaults.misfire())
			.retries(defaults.retries())
			.backoff(defaults.backoff())
			.maxBackoff(defaults.maxBackoff())
			.timeout(defaults.timeout())
			.build();
		return new JobSettings(options, overrides, scheduled.clustered());
	}

	/**
	 * What applies where a job's annotation says nothing.
	 *
	 * @param zone Time zone of cron expressions. By default the JVM's.
	 * @param misfire What to do about scheduled times that were missed.
	 * @param retries How often a failed run is tried again.
	 * @param backoff Wait before the first retry. It doubles with each further one.
	 * @param maxBackoff Longest wait before a retry.
	 * @param timeout Time after which an attempt is interrupted. By default there is
	 * none.
	 */
	public record Defaults(@Nullable String zone, @DefaultValue("run-once") Misfire misfire,
			@DefaultValue("3") int retries, @DefaultValue("10s") String backoff, @DefaultValue("1h") String maxBackoff,
			@Nullable String timeout) {

	}

	/**
	 * The settings of one job.
	 *
	 * @param enabled Whether this node schedules and runs the job.
	 * @param description What the job is for.
	 * @param cron Cron expression, or "-" for no schedule.
	 * @param every Time from one start to the next, or "-" for no schedule.
	 * @param zone Time zone of the cron expression.
	 * @param priority Priority among due runs. The highest starts first.
	 * @param misfire What to do about scheduled times that were missed.
	 * @param overlap Whether runs may go on at the same time.
	 * @param retries How often a failed run is tried again.
	 * @param backoff Wait before the first retry.
	 * @param maxBackoff Longest wait before a retry.
	 * @param timeout Time after which an attempt is interrupted, or "-" for no limit.
	 */
	public record Job(@Nullable Boolean enabled, @Nullable String description, @Nullable String cron,
			@Nullable String every, @Nullable String zone, @Nullable Integer priority, @Nullable Misfire misfire,
			@Nullable Overlap overlap, @Nullable Integer retries, @Nullable String backoff, @Nullable String maxBackoff,
			@Nullable String timeout) {

	}

	/**
	 * The takeover of Spring's scheduled methods.
	 *
	 * @param clustered Whether all scheduled methods run once per cluster, except those
	 * marked RunsLocally.
	 */
	public record Scheduled(@DefaultValue("false") boolean clustered) {

	}

	/**
	 * This node's role.
	 *
	 * @param runsJobs Whether this node runs jobs. If not, it only schedules them.
	 * @param onlyJobs Names of the jobs that this node runs. By default all.
	 */
	public record Node(@DefaultValue("true") boolean runsJobs, @DefaultValue Set<String> onlyJobs) {

		List<String> jobNames() {
			return onlyJobs.stream().map(String::strip).filter(StringUtils::hasText).toList();
		}

	}

	/**
	 * Membership and recovery.
	 *
	 * @param grace How late a node's check-in may be before its peers declare it dead.
	 * @param pollInterval Longest time between looks for work while notifications arrive.
	 * @param maxRecoveries How often a run is started again after its node has died.
	 * @param keepOrphans How long a job or trigger that no live node declares is kept.
	 */
	public record Cluster(@DefaultValue("8s") Duration grace, @DefaultValue("5s") Duration pollInterval,
			@DefaultValue("5") int maxRecoveries,
			@DefaultValue("14d") @DurationUnit(ChronoUnit.DAYS) Duration keepOrphans) {

	}

	/**
	 * How long attempts are kept.
	 *
	 * @param keepSuccesses How long attempts that succeeded or were skipped are kept.
	 * @param keepFailures How long all other attempts are kept.
	 */
	public record History(@DefaultValue("7d") @DurationUnit(ChronoUnit.DAYS) Duration keepSuccesses,
			@DefaultValue("30d") @DurationUnit(ChronoUnit.DAYS) Duration keepFailures) {

	}

	/**
	 * Another database for the scheduler.
	 *
	 * @param url JDBC URL of the scheduler's database. By default the application's.
	 * @param username Login of the scheduler's database. By default the application's.
	 * @param password Password of that login.
	 * @param driverClassName JDBC driver. By default it follows from the URL.
	 */
	public record Datasource(@Nullable String url, @Nullable String username, @Nullable String password,
			@Nullable String driverClassName) {

		@Override
		public String toString() {
			return "Datasource[username=" + username + "]";
		}

	}

}
