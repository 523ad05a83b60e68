package dev.quartet;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

import org.quartz.Trigger;

import org.springframework.stereotype.Component;

/**
 * Declares a job that runs once per cluster.
 * <p>
 * On a bean's method, the method may take a payload (any type that maps to JSON) and a
 * {@link JobContext}. On a class, which must implement {@link org.quartz.Job}, the class
 * becomes a component and each run gets a new instance.
 * <p>
 * Text attributes may hold {@code ${...}} placeholders, and {@code quartet.jobs.<name>.*}
 * overrides any attribute in configuration.
 */
@Target({ ElementType.METHOD, ElementType.TYPE })
@Retention(RetentionPolicy.RUNTIME)
@Documented
@Component
public @interface QuartzJob {

	/**
	 * The value of {@link #cron()} or {@link #every()} that switches the schedule off.
	 */
	String DISABLED = "-";

	/**
	 * The job's identity in the database: its schedule, queue and history follow the
	 * name. The default is {@code Class.method}, or the class's simple name.
	 */
	String name() default "";

	/** What the job is for, in at most 250 characters. */
	String description() default "";

	/** A cron expression in Quartz's, Spring's or Unix's form, or a macro. */
	String cron() default "";

	/**
	 * The time zone of {@link #cron()}. The default is {@code quartet.defaults.zone}, or
	 * else the JVM's zone.
	 */
	String zone() default "";

	/** The time from one start to the next, such as {@code 15m}. */
	String every() default "";

	/** Among runs that are due, higher priorities start first. */
	int priority() default Trigger.DEFAULT_PRIORITY;

	/** What to do about scheduled times that were missed. */
	Misfire misfire() default Misfire.DEFAULT;

	/** Whether a run may start while another run of this job is going on. */
	Overlap overlap() default Overlap.DEFAULT;

	/**
	 * How often a failed run is tried again. The default is
	 * {@code quartet.defaults.retries}, which is 3.
	 */
	int retries() default -1;

	/**
	 * The wait before the first retry. It doubles with each further one. The default is
	 * {@code quartet.defaults.backoff}, which is 10 seconds.
	 */
	String backoff() default "";

	/**
	 * The time after which an attempt is interrupted and counts as failed. The default is
	 * {@code quartet.defaults.timeout}, which sets no limit.
	 */
	String timeout() default "";

}
