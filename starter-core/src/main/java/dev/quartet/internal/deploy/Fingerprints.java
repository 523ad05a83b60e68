package dev.quartet.internal.deploy;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Date;
import java.util.List;
import java.util.TreeSet;
import java.util.stream.Collectors;

import dev.quartet.internal.definition.StoredJob;
import dev.quartet.internal.jdbc.Blobs;
import dev.quartet.internal.store.TriggerDetails;
import org.jspecify.annotations.Nullable;
import org.quartz.DailyTimeIntervalTrigger;
import org.quartz.JobDataMap;
import org.quartz.JobDetail;
import org.quartz.JobPersistenceException;
import org.quartz.SimpleTrigger;
import org.quartz.Trigger;
import org.quartz.impl.jdbcjobstore.SimplePropertiesTriggerProperties;
import org.quartz.spi.OperableTrigger;

import org.springframework.beans.BeanUtils;
import org.springframework.util.DigestUtils;

/**
 * Digests of declarations. They are stored, so what goes into them must not change. Start
 * and end times stay out: they are often relative to the moment of start-up.
 */
public final class Fingerprints {

	private final Blobs blobs;

	public Fingerprints(Blobs blobs) {
		this.blobs = blobs;
	}

	String of(JobDetail job) throws JobPersistenceException {
		return digest(StoredJob.classNameOf(job), job.getDescription(), job.isDurable(), job.requestsRecovery(),
				job.isConcurrentExecutionDisallowed(), job.isPersistJobDataAfterExecution(), of(job.getJobDataMap()));
	}

	String of(Trigger trigger) throws JobPersistenceException {
		return digest(schedule(trigger), trigger.getJobKey(), trigger.getDescription(), trigger.getPriority(),
				trigger.getMisfireInstruction(), of(trigger.getJobDataMap()));
	}

	/** Returns a digest of what decides when the trigger fires. */
	String schedule(Trigger trigger) throws JobPersistenceException {
		OperableTrigger bare = (OperableTrigger) ((OperableTrigger) trigger).clone();
		bare.setEndTime(null);
		bare.setStartTime(new Date(0));
		bare.setNextFireTime(null);
		bare.setPreviousFireTime(null);
		TriggerDetails details = TriggerDetails.of(bare, blobs);
		String when;
		if (details instanceof TriggerDetails.Simple simple) {
			when = digest(simple.repeatCount(), simple.interval());
		}
		else if (details instanceof TriggerDetails.CronExpression cron) {
			when = digest(cron.text(), cron.zone());
		}
		else if (details instanceof TriggerDetails.Interval interval) {
			SimplePropertiesTriggerProperties values = interval.properties();
			// A daily trigger's days come in the order of whichever set holds them.
			String days = (trigger instanceof DailyTimeIntervalTrigger daily)
					? new TreeSet<>(daily.getDaysOfWeek()).toString() : values.getString2();
			when = digest(values.getString1(), days, values.getString3(), values.getInt1(), values.getLong1(),
					values.isBoolean1(), values.isBoolean2());
		}
		else {
			when = ofValue(bare);
		}
		return digest(details.type(), when, trigger.getCalendarName(), trigger.getEndTime() != null);
	}

	/**
	 * Returns whether firing leaves the trigger's digest as it is, which it does not for
	 * a finite or custom one.
	 */
	boolean isStable(OperableTrigger trigger) throws JobPersistenceException {
		return !(trigger instanceof SimpleTrigger simple && simple.getRepeatCount() >= 0)
				&& !(TriggerDetails.of(trigger, blobs) instanceof TriggerDetails.Custom);
	}

	String ofValue(@Nullable Object value) throws JobPersistenceException {
		if (value == null || BeanUtils.isSimpleValueType(value.getClass())) {
			return digest((value != null) ? value.getClass().getName() : null,
					(value instanceof Date date) ? date.getTime() : value);
		}
		return DigestUtils.md5DigestAsHex(blobs.fingerprint(value));
	}

	private String of(JobDataMap data) throws JobPersistenceException {
		// This names the key of a value that can't be stored.
		blobs.encodeData(data);
		List<String> entries = new ArrayList<>();
		for (String key : new TreeSet<>(data.keySet())) {
			entries.add(digest(key, ofValue(data.get(key))));
		}
		return digest(entries);
	}

	private static String digest(@Nullable Object... parts) {
		String text = Arrays.stream(parts).map(String::valueOf).collect(Collectors.joining("\0"));
		return DigestUtils.md5DigestAsHex(text.getBytes(StandardCharsets.UTF_8));
	}

}
