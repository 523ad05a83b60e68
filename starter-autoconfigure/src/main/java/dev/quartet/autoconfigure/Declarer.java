package dev.quartet.autoconfigure;

import java.time.Duration;
import java.time.ZoneId;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

import dev.quartet.ConfigurationException;
import dev.quartet.declaration.Declarations;
import dev.quartet.declaration.JobScanner;
import dev.quartet.declaration.Registry;
import dev.quartet.execution.JobCatalog;
import dev.quartet.execution.JobNames;
import dev.quartet.execution.PayloadTriggers;
import dev.quartet.execution.SpringJobFactory;
import dev.quartet.store.QuartetStore;
import dev.quartet.support.MethodInvokingJobs;
import dev.quartet.support.Text;
import org.quartz.Calendar;
import org.quartz.CronTrigger;
import org.quartz.JobDetail;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;
import org.quartz.SimpleTrigger;
import org.quartz.Trigger;
import org.quartz.TriggerKey;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.format.annotation.DurationFormat;
import org.springframework.format.datetime.standard.DurationFormatterUtils;
import org.springframework.scheduling.config.TaskManagementConfigUtils;

/**
 * Brings the application's beans and annotations to the store. Most are stored with the
 * scheduler's creation, so that other beans find them; the rest once all singletons
 * exist.
 */
final class Declarer {

	private static final Logger logger = LoggerFactory.getLogger(Declarer.class);

	private final ConfigurableApplicationContext context;

	private final QuartetProperties properties;

	private final JobCatalog catalog;

	private final PayloadTriggers payloads;

	private final Registry registry;

	private final JobScanner scanner;

	private final Set<Object> added = Collections.newSetFromMap(new IdentityHashMap<>());

	Declarer(ConfigurableApplicationContext context, QuartetProperties properties, JobCatalog catalog,
			PayloadTriggers payloads) {
		this.context = context;
		this.properties = properties;
		this.catalog = catalog;
		this.payloads = payloads;
		this.registry = new Registry(catalog);
		boolean schedulingEnabled = context
			.containsBean(TaskManagementConfigUtils.SCHEDULED_ANNOTATION_PROCESSOR_BEAN_NAME);
		this.scanner = new JobScanner(context.getBeanFactory(),
				properties.jobSettings(JobOverrides.bind(context.getEnvironment()), schedulingEnabled), registry);
		add(context.getBeansOfType(Calendar.class));
		context.getBeansOfType(JobDetail.class).forEach(registry::add);
		context.getBeansOfType(Trigger.class).forEach((name, trigger) -> {
			added.add(trigger);
			registry.add(name, trigger);
		});
	}

	/** Adds a customizer's jobs, which may be beans as well. */
	void add(JobDetail... jobs) {
		for (JobDetail job : jobs) {
			registry.add(job.getJobClass().getSimpleName(), job);
		}
	}

	/** Adds a customizer's triggers, which may be beans as well. */
	void add(Trigger... triggers) {
		for (int i = 0; i < triggers.length; i++) {
			if (added.add(triggers[i])) {
				registry.add("customizerTrigger" + (i + 1), triggers[i]);
			}
		}
	}

	void add(Map<String, Calendar> calendars) {
		calendars.forEach(registry::add);
	}

	void scan() {
		scanner.scan(false);
	}

	void storeFound(QuartetStore store) throws JobPersistenceException {
		store.declare(checked(registry.take(false), store));
	}

	void finish(QuartetStore store) throws JobPersistenceException {
		scanner.scan(true);
		scanner.verify();
		ScheduledMethodsPostProcessor.checkTakenMethods(context, scanner::requireJob);
		catalog.details().forEach((job) -> SpringJobFactory.verify(context, job));
		store.declare(checked(registry.take(true), store));
		checkRole(store);
		if (!properties.isOneShot()) {
			registry.triggerKeys().forEach((key) -> log(store, key));
		}
	}

	private Declarations checked(Declarations declarations, QuartetStore store) {
		if (store.supportsPersistence()) {
			declarations.jobs().forEach(MethodInvokingJobs::refuse);
		}
		List<String> problems = declarations.triggers()
			.stream()
			.map((trigger) -> payloads.problemOf(trigger, trigger.getJobKey()))
			.filter(Objects::nonNull)
			.toList();
		if (!problems.isEmpty()) {
			throw new ConfigurationException(String.join(" ", problems), "Remove the trigger. " + PayloadTriggers.FIX);
		}
		return declarations;
	}

	/** A misspelt name would leave the node idle without a word. */
	private void checkRole(QuartetStore store) throws JobPersistenceException {
		List<String> declared = catalog.details().stream().map((job) -> JobNames.of(job.getKey())).sorted().toList();
		for (String name : properties.node().onlyJobs()) {
			boolean exists = name.isBlank();
			for (JobKey key : JobNames.candidates(name.strip())) {
				exists = exists || store.checkExists(key);
			}
			if (!exists) {
				throw new ConfigurationException(
						"quartet.node.only-jobs names '" + Text.oneLine(name) + "', which is no job.",
						"Use one of: " + String.join(", ", declared));
			}
		}
	}

	private static void log(QuartetStore store, TriggerKey key) {
		try {
			Trigger trigger = store.retrieveTrigger(key);
			if (trigger == null || trigger.getNextFireTime() == null) {
				logger.info("Trigger {} has finished", Text.oneLine(key));
				return;
			}
			Trigger.TriggerState state = store.getTriggerState(key);
			if (state == Trigger.TriggerState.COMPLETE) {
				logger.warn("Job {} does not run {} any more, because a run has unscheduled its trigger {}. "
						+ "To start it again, reset the trigger in the dashboard, call Scheduler.rescheduleJob or change the schedule",
						Text.oneLine(JobNames.of(trigger.getJobKey())), describe(trigger), Text.oneLine(key));
				return;
			}
			ZoneId zone = (trigger instanceof CronTrigger cron) ? cron.getTimeZone().toZoneId()
					: ZoneId.systemDefault();
			logger.info("Job {} runs {}, next at {}{}", Text.oneLine(JobNames.of(trigger.getJobKey())),
					describe(trigger), trigger.getNextFireTime().toInstant().atZone(zone).toOffsetDateTime(),
					(state == Trigger.TriggerState.PAUSED || state == Trigger.TriggerState.ERROR)
							? " (now " + state + ")" : "");
		}
		catch (JobPersistenceException ex) {
			logger.warn("Trigger {} can't be read: {}", Text.oneLine(key), Text.oneLine(ex.getMessage()));
		}
	}

	private static String describe(Trigger trigger) {
		if (trigger instanceof CronTrigger cron) {
			return "on cron '" + cron.getCronExpression() + "' in " + cron.getTimeZone().getID();
		}
		if (trigger instanceof SimpleTrigger simple) {
			return (simple.getRepeatCount() == 0) ? "once" : "every " + DurationFormatterUtils
				.print(Duration.ofMillis(simple.getRepeatInterval()), DurationFormat.Style.COMPOSITE);
		}
		return "by trigger " + Text.oneLine(trigger.getKey());
	}

}
