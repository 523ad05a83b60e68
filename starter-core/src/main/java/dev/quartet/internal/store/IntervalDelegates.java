package dev.quartet.internal.store;

import java.sql.ResultSet;
import java.sql.SQLException;

import org.jspecify.annotations.Nullable;
import org.quartz.CalendarIntervalScheduleBuilder;
import org.quartz.DailyTimeIntervalScheduleBuilder;
import org.quartz.impl.jdbcjobstore.CalendarIntervalTriggerPersistenceDelegate;
import org.quartz.impl.jdbcjobstore.Constants;
import org.quartz.impl.jdbcjobstore.DailyTimeIntervalTriggerPersistenceDelegate;
import org.quartz.impl.jdbcjobstore.SimplePropertiesTriggerProperties;
import org.quartz.impl.triggers.CalendarIntervalTriggerImpl;
import org.quartz.impl.triggers.DailyTimeIntervalTriggerImpl;
import org.quartz.spi.OperableTrigger;

/**
 * Calendar-interval and daily triggers, in the encoding of Quartz's own delegates. Their
 * SQL, which is one statement for each trigger, is not used.
 */
final class IntervalDelegates {

	private static final CalendarIntervals CALENDAR = new CalendarIntervals();

	private static final DailyIntervals DAILY = new DailyIntervals();

	private IntervalDelegates() {
	}

	static TriggerDetails.@Nullable Interval detailsOf(OperableTrigger trigger) {
		if (CALENDAR.canHandleTriggerType(trigger)) {
			return new TriggerDetails.Interval(Constants.TTYPE_CAL_INT, CALENDAR.encode(trigger));
		}
		if (trigger instanceof DailyTimeIntervalTriggerImpl && DAILY.canHandleTriggerType(trigger)) {
			return new TriggerDetails.Interval(Constants.TTYPE_DAILY_TIME_INT, DAILY.encode(trigger));
		}
		return null;
	}

	static OperableTrigger toTrigger(TriggerDetails.Interval details) {
		SimplePropertiesTriggerProperties properties = details.properties();
		return Constants.TTYPE_CAL_INT.equals(details.type()) ? CALENDAR.decode(properties) : DAILY.decode(properties);
	}

	static SimplePropertiesTriggerProperties read(ResultSet row) throws SQLException {
		SimplePropertiesTriggerProperties properties = new SimplePropertiesTriggerProperties();
		properties.setString1(row.getString("str_prop_1"));
		properties.setString2(row.getString("str_prop_2"));
		properties.setString3(row.getString("str_prop_3"));
		properties.setInt1(row.getInt("int_prop_1"));
		properties.setInt2(row.getInt("int_prop_2"));
		properties.setLong1(row.getLong("long_prop_1"));
		properties.setBoolean1(row.getBoolean("bool_prop_1"));
		properties.setBoolean2(row.getBoolean("bool_prop_2"));
		return properties;
	}

	private static final class CalendarIntervals extends CalendarIntervalTriggerPersistenceDelegate {

		SimplePropertiesTriggerProperties encode(OperableTrigger trigger) {
			return getTriggerProperties(trigger);
		}

		OperableTrigger decode(SimplePropertiesTriggerProperties properties) {
			var schedule = (CalendarIntervalScheduleBuilder) getTriggerPropertyBundle(properties).getScheduleBuilder();
			var trigger = (CalendarIntervalTriggerImpl) schedule.build();
			trigger.setTimesTriggered(properties.getInt2());
			return trigger;
		}

	}

	private static final class DailyIntervals extends DailyTimeIntervalTriggerPersistenceDelegate {

		SimplePropertiesTriggerProperties encode(OperableTrigger trigger) {
			return getTriggerProperties(trigger);
		}

		OperableTrigger decode(SimplePropertiesTriggerProperties properties) {
			var schedule = (DailyTimeIntervalScheduleBuilder) getTriggerPropertyBundle(properties).getScheduleBuilder();
			var trigger = (DailyTimeIntervalTriggerImpl) schedule.build();
			trigger.setTimesTriggered(properties.getInt2());
			return trigger;
		}

	}

}
