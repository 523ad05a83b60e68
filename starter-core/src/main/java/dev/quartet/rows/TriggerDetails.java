package dev.quartet.rows;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.text.ParseException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TimeZone;

import dev.quartet.jdbc.Blobs;
import dev.quartet.jdbc.Session;
import dev.quartet.schedule.ZonedCronTrigger;
import org.jspecify.annotations.Nullable;
import org.quartz.JobPersistenceException;
import org.quartz.TriggerKey;
import org.quartz.impl.jdbcjobstore.Constants;
import org.quartz.impl.jdbcjobstore.SimplePropertiesTriggerProperties;
import org.quartz.impl.triggers.CronTriggerImpl;
import org.quartz.impl.triggers.SimpleTriggerImpl;
import org.quartz.spi.OperableTrigger;

import org.springframework.util.StringUtils;

/**
 * The part of a trigger that depends on its type, as one of Quartz's four detail tables
 * holds it.
 */
public sealed interface TriggerDetails {

	/** Returns the value of {@code TRIGGER_TYPE}. */
	String type();

	/** Returns a trigger with this schedule. */
	OperableTrigger toTrigger(Blobs blobs) throws JobPersistenceException, ParseException;

	static TriggerDetails of(OperableTrigger trigger, Blobs blobs) throws JobPersistenceException {
		if (trigger instanceof SimpleTriggerImpl simple && !simple.hasAdditionalProperties()) {
			return new Simple(simple.getRepeatCount(), simple.getRepeatInterval(), simple.getTimesTriggered());
		}
		if (trigger instanceof CronTriggerImpl cron && !cron.hasAdditionalProperties()) {
			Limits.check("A cron expression", cron.getCronExpression(), Limits.CRON_EXPRESSION);
			return new CronExpression(cron.getCronExpression(), cron.getTimeZone().getID());
		}
		Interval interval = IntervalDelegates.detailsOf(trigger);
		return (interval != null) ? interval : new Custom(blobs.encode(trigger));
	}

	static @Nullable TriggerDetails read(String type, ResultSet row) throws SQLException {
		return switch (type) {
			case Constants.TTYPE_SIMPLE ->
				(row.getObject("repeat_count") == null) ? null : new Simple(row.getLong("repeat_count"),
						row.getLong("repeat_interval"), row.getLong("times_triggered"));
			case Constants.TTYPE_CRON -> (row.getString("cron_expression") == null) ? null
					: new CronExpression(row.getString("cron_expression"), row.getString("time_zone_id"));
			case Constants.TTYPE_CAL_INT, Constants.TTYPE_DAILY_TIME_INT ->
				(row.getString("str_prop_1") == null) ? null : new Interval(type, IntervalDelegates.read(row));
			case Constants.TTYPE_BLOB -> {
				byte[] bytes = row.getBytes("blob_data");
				yield (bytes == null) ? null : new Custom(bytes);
			}
			default -> null;
		};
	}

	/** Inserts or replaces detail rows, with one statement for each table. */
	static void store(Session session, Map<TriggerKey, TriggerDetails> all) throws SQLException {
		Map<TriggerKey, Simple> simple = only(Simple.class, all);
		if (!simple.isEmpty()) {
			session.sql("store-simple-details")
				.keys(simple.keySet())
				.numbers("count", simple.values(), Simple::repeatCount)
				.numbers("interval", simple.values(), Simple::interval)
				.numbers("times", simple.values(), Simple::timesTriggered)
				.update();
		}
		Map<TriggerKey, CronExpression> cron = only(CronExpression.class, all);
		if (!cron.isEmpty()) {
			session.sql("store-cron-details")
				.keys(cron.keySet())
				.texts("expression", cron.values(), CronExpression::text)
				.texts("zone", cron.values(), CronExpression::zone)
				.update();
		}
		Map<TriggerKey, Interval> interval = only(Interval.class, all);
		if (!interval.isEmpty()) {
			IntervalDelegates.store(session, interval);
		}
		Map<TriggerKey, Custom> custom = only(Custom.class, all);
		if (!custom.isEmpty()) {
			session.sql("store-blob-details")
				.keys(custom.keySet())
				.blobs("blob", custom.values(), Custom::bytes)
				.update();
		}
	}

	private static <D extends TriggerDetails> Map<TriggerKey, D> only(Class<D> kind,
			Map<TriggerKey, TriggerDetails> all) {
		Map<TriggerKey, D> some = new LinkedHashMap<>();
		all.forEach((key, details) -> {
			if (kind.isInstance(details)) {
				some.put(key, kind.cast(details));
			}
		});
		return some;
	}

	/** A row of {@code SIMPLE_TRIGGERS}. */
	record Simple(long repeatCount, long interval, long timesTriggered) implements TriggerDetails {

		@Override
		public String type() {
			return Constants.TTYPE_SIMPLE;
		}

		@Override
		public OperableTrigger toTrigger(Blobs blobs) {
			SimpleTriggerImpl trigger = new SimpleTriggerImpl();
			trigger.setRepeatCount(Math.toIntExact(repeatCount));
			trigger.setRepeatInterval(interval);
			trigger.setTimesTriggered(Math.toIntExact(timesTriggered));
			return trigger;
		}

	}

	/** A row of {@code CRON_TRIGGERS}. */
	record CronExpression(String text, @Nullable String zone) implements TriggerDetails {

		@Override
		public String type() {
			return Constants.TTYPE_CRON;
		}

		@Override
		public OperableTrigger toTrigger(Blobs blobs) throws ParseException {
			return ZonedCronTrigger.of(text,
					(zone != null) ? StringUtils.parseTimeZoneString(zone) : TimeZone.getDefault());
		}

	}

	/** A row of {@code SIMPROP_TRIGGERS}. */
	record Interval(String type, SimplePropertiesTriggerProperties properties) implements TriggerDetails {

		@Override
		public OperableTrigger toTrigger(Blobs blobs) {
			return IntervalDelegates.toTrigger(this);
		}

	}

	/** A row of {@code BLOB_TRIGGERS}, which holds the whole trigger. */
	@SuppressWarnings("ArrayRecordComponent")
	record Custom(byte[] bytes) implements TriggerDetails {

		@Override
		public String type() {
			return Constants.TTYPE_BLOB;
		}

		@Override
		public OperableTrigger toTrigger(Blobs blobs) throws JobPersistenceException {
			return blobs.decode(bytes, OperableTrigger.class);
		}

	}

}
