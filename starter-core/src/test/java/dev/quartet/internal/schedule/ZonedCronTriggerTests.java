package dev.quartet.internal.schedule;

import java.text.ParseException;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Calendar;
import java.util.Date;
import java.util.SimpleTimeZone;
import java.util.TimeZone;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.quartz.CronExpression;
import org.quartz.CronScheduleBuilder;
import org.quartz.CronTrigger;
import org.quartz.TriggerBuilder;
import org.quartz.impl.calendar.WeeklyCalendar;
import org.quartz.impl.triggers.CronTriggerImpl;

import org.springframework.util.SerializationUtils;

import static dev.quartet.internal.schedule.Triggers.date;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

@Tag("fast")
class ZonedCronTriggerTests {

	private static final ZoneId NEW_YORK = ZoneId.of("America/New_York");

	private static final Date BEFORE_GAP = date("2027-03-13T12:00:00Z");

	private static final Date END_OF_GAP = date("2027-03-14T07:00:00Z");

	@Test
	void firstAndLaterFiringsFollowTheRule() throws Exception {
		ZonedCronTrigger trigger = nightly();
		trigger.setStartTime(date("2027-03-13T07:30:00.250Z"));
		assertThat(trigger.computeFirstFireTime(null)).isEqualTo(date("2027-03-13T07:30:00Z"));
		trigger.triggered(null);
		assertThat(trigger.getNextFireTime()).isEqualTo(END_OF_GAP);
		trigger.triggered(null);
		assertThat(trigger.getPreviousFireTime()).isEqualTo(END_OF_GAP);
		assertThat(trigger.getNextFireTime()).isEqualTo(date("2027-03-15T06:30:00Z"));
	}

	@Test
	void calendarLeavesDaysOut() throws Exception {
		ZonedCronTrigger trigger = nightly();
		trigger.setStartTime(BEFORE_GAP);
		WeeklyCalendar noSundays = new WeeklyCalendar(TimeZone.getTimeZone(NEW_YORK));
		noSundays.setDayExcluded(Calendar.SUNDAY, true);
		assertThat(trigger.computeFirstFireTime(noSundays)).isEqualTo(date("2027-03-15T06:30:00Z"));
	}

	@Test
	void finalFireTimeIsTheLastOneUpToTheEnd() throws Exception {
		ZonedCronTrigger trigger = nightly();
		assertThat(trigger.getFinalFireTime()).isNull();
		trigger.setEndTime(END_OF_GAP);
		assertThat(trigger.getFinalFireTime()).isEqualTo(END_OF_GAP);
		assertThat(trigger.getFireTimeAfter(END_OF_GAP)).isNull();
		trigger.setEndTime(date("2027-03-14T06:59:59.999Z"));
		assertThat(trigger.getFinalFireTime()).isEqualTo(date("2027-03-13T07:30:00Z"));
		trigger.setStartTime(BEFORE_GAP);
		assertThat(trigger.getFinalFireTime()).isNull();
	}

	@Test
	void lastRunsOfAnExpressionAreRepeatedWithTheirHour() throws Exception {
		ZonedCronTrigger trigger = Triggers.of("0 0/30 1 7 11 ? 2027", NEW_YORK);
		assertThat(Triggers.timesAfter(trigger, Instant.EPOCH)).containsExactlyElementsOf(Triggers
			.instants("2027-11-07T05:00:00Z 2027-11-07T05:30:00Z 2027-11-07T06:00:00Z 2027-11-07T06:30:00Z"));
	}

	@Test
	void startsNowUnlessToldOtherwise() throws Exception {
		assertThat(ZonedCronTrigger.of("* * * * * ?", TimeZone.getDefault()).getStartTime().toInstant())
			.isBetween(Instant.now().minusSeconds(60), Instant.now());
	}

	@Test
	void startInARepeatedHourOfTheJvmsZoneStaysWhereItIs() throws Exception {
		TimeZone original = TimeZone.getDefault();
		TimeZone.setDefault(TimeZone.getTimeZone(NEW_YORK));
		try {
			ZonedCronTrigger trigger = nightly();
			trigger.setStartTime(date("2027-11-07T05:30:00.250Z"));
			assertThat(trigger.getStartTime()).isEqualTo(date("2027-11-07T05:30:00Z"));
		}
		finally {
			TimeZone.setDefault(original);
		}
	}

	@Test
	void changesToOneTriggerLeaveItsCloneAndItsTwinAlone() throws Exception {
		ZonedCronTrigger trigger = nightly();
		ZonedCronTrigger clone = (ZonedCronTrigger) trigger.clone();
		trigger.setTimeZone(TimeZone.getTimeZone("UTC"));
		assertThat(trigger.getFireTimeAfter(BEFORE_GAP)).isEqualTo(date("2027-03-14T02:30:00Z"));
		trigger.setCronExpression("0 0 13 * * ?");
		assertThat(trigger.getFireTimeAfter(BEFORE_GAP)).isEqualTo(date("2027-03-13T13:00:00Z"));
		CronExpression inTokyo = new CronExpression("0 0 23 * * ?");
		inTokyo.setTimeZone(TimeZone.getTimeZone("Asia/Tokyo"));
		trigger.setCronExpression(inTokyo);
		assertThat(trigger.getFireTimeAfter(BEFORE_GAP)).isEqualTo(date("2027-03-13T14:00:00Z"));
		assertThat(clone.getFireTimeAfter(BEFORE_GAP)).isEqualTo(END_OF_GAP);
		assertThat(nightly().getFireTimeAfter(BEFORE_GAP)).isEqualTo(END_OF_GAP);
	}

	@Test
	void plainExpressionKeepsQuartzsReading() throws Exception {
		Date friday = date("2027-01-01T15:00:00Z");
		assertThat(Triggers.of("0 0 9 ? * 1-5", NEW_YORK).getFireTimeAfter(friday))
			.isEqualTo(date("2027-01-03T14:00:00Z"));
		assertThat(Triggers.of("0 0 9 1 jan/3 ?", NEW_YORK).getFireTimeAfter(friday))
			.isEqualTo(date("2028-01-01T14:00:00Z"));
	}

	@Test
	void homeMadeZoneIsRefusedBecauseOnlyItsIdIsStored() {
		assertThatIllegalArgumentException()
			.isThrownBy(() -> ZonedCronTrigger.of("0 0 9 * * ?", new SimpleTimeZone(3_600_000, "Office")))
			.withMessageContaining("Time zone \"Office\" is refused");
	}

	@Test
	void survivesSerialization() throws Exception {
		assertThat(SerializationUtils.clone(nightly()).getFireTimeAfter(BEFORE_GAP)).isEqualTo(END_OF_GAP);
	}

	@Test
	void invalidExpressionIsAParseExceptionAndChangesNothing() throws Exception {
		ZonedCronTrigger trigger = nightly();
		assertThatExceptionOfType(ParseException.class).isThrownBy(() -> trigger.setCronExpression("0 0 25 * * ?"));
		assertThat(trigger.getCronExpression()).isEqualTo("0 30 2 * * ?");
	}

	@Test
	void copyHasEveryPropertyAndItsOwnData() {
		CronTriggerImpl plain = (CronTriggerImpl) TriggerBuilder.newTrigger()
			.withIdentity("nightly", "billing")
			.forJob("invoices", "jobs")
			.withDescription("Sends invoices")
			.modifiedByCalendar("holidays")
			.usingJobData("batch", 50)
			.withPriority(9)
			.startAt(date("2027-01-01T00:00:00Z"))
			.endAt(date("2028-01-01T00:00:00Z"))
			.withSchedule(CronScheduleBuilder.cronSchedule("0 30 2 * * ?")
				.inTimeZone(TimeZone.getTimeZone(NEW_YORK))
				.withMisfireHandlingInstructionDoNothing())
			.build();
		plain.computeFirstFireTime(null);
		plain.triggered(null);
		plain.setFireInstanceId("17");
		ZonedCronTrigger copy = ZonedCronTrigger.copyOf(plain);
		assertThat(properties(copy)).doesNotContainNull().isEqualTo(properties(plain));
		assertThat(copy.getJobDataMap()).isNotSameAs(plain.getJobDataMap());
		assertThat(copy.getFireTimeAfter(BEFORE_GAP)).isEqualTo(END_OF_GAP);
		CronTrigger rebuilt = copy.getTriggerBuilder().build();
		assertThat(rebuilt.getCronExpression()).isEqualTo("0 30 2 * * ?");
		assertThat(rebuilt.getTimeZone().toZoneId()).isEqualTo(NEW_YORK);
	}

	private static Object[] properties(CronTriggerImpl trigger) {
		return new Object[] { trigger.getKey(), trigger.getJobKey(), trigger.getDescription(),
				trigger.getCalendarName(), trigger.getJobDataMap().getWrappedMap(), trigger.getPriority(),
				trigger.getStartTime(), trigger.getEndTime(), trigger.getCronExpression(), trigger.getTimeZone(),
				trigger.getMisfireInstruction(), trigger.getNextFireTime(), trigger.getPreviousFireTime(),
				trigger.getFireInstanceId(), trigger.getExpressionSummary(), trigger.hasAdditionalProperties() };
	}

	private static ZonedCronTrigger nightly() throws ParseException {
		return Triggers.of("0 30 2 * * ?", NEW_YORK);
	}

}
