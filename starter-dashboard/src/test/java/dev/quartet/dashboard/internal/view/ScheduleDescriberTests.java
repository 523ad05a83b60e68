package dev.quartet.dashboard.internal.view;

import java.time.Duration;
import java.util.TimeZone;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.quartz.CalendarIntervalScheduleBuilder;
import org.quartz.CronScheduleBuilder;
import org.quartz.DailyTimeIntervalScheduleBuilder;
import org.quartz.ScheduleBuilder;
import org.quartz.SimpleScheduleBuilder;
import org.quartz.TimeOfDay;
import org.quartz.TriggerBuilder;

import static org.assertj.core.api.Assertions.assertThat;

@Tag("fast")
class ScheduleDescriberTests {

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			0 0 2 * * ?           | Every day at 02:00
			0/5 * * * * ?         | Every 5 seconds
			0 0/15 * * * ?        | Every 15 minutes
			0 30 9 ? * MON-FRI    | At 09:30 on Monday to Friday
			0 0 2 1 1 ?           | At 02:00 on day 1 of the month in January
			0 0 2 1 * ?           | At 02:00 on day 1 of the month
			0 0 2 L * ?           | At 02:00 on the last day of the month
			0 0 * * * ?           | Every hour
			0 5 * * * ?           | At minute 5 of every hour
			0 * * * * ?           | Every minute
			* * * * * ?           | Every second
			0 0 9 ? * 1           | At 09:00 on Sunday
			0 0 9 ? * 6#3         | At 09:00 on the third Friday of the month
			0 0 9 ? * 6L          | At 09:00 on the last Friday of the month
			0 0 9,17 ? * 2,4      | At 09:00 and 17:00 on Monday and Wednesday
			0 0/10 9-17 * * ?     | Every 10 minutes from 09:00 to 17:59
			0 5/10 * * * ?        | At minutes 5 onwards in steps of 10 of every hour
			0 0 22-2 * * ?        | Every hour from 22:00 to 02:00
			0 0 0/6 * * ?         | Every 6 hours
			0 0 0 L-3 * ?         | At 00:00, 3 days before the last day of the month
			0 0 0 15W * ?         | At 00:00 on the weekday nearest to day 15 of the month
			0 0 0 1/2 * ?         | At 00:00 on days 1 onwards in steps of 2 of the month
			30 15 10 * * ? 2099   | At 10:15:30 in 2099
			0 * 9 * * ?           | Every minute from 09:00 to 09:59
			""")
	void cronIsPutInWords(String cron, String words) {
		assertThat(wordsOf(CronScheduleBuilder.cronSchedule(cron).inTimeZone(TimeZone.getTimeZone("UTC"))))
			.isEqualTo(words + " (UTC)");
	}

	@Test
	void intervalsArePutInWords() {
		assertThat(wordsOf(SimpleScheduleBuilder.simpleSchedule())).isEqualTo("Once");
		assertThat(wordsOf(SimpleScheduleBuilder.repeatMinutelyForTotalCount(3, 90)))
			.isEqualTo("Every 90 minutes, 3 times");
		assertThat(wordsOf(CalendarIntervalScheduleBuilder.calendarIntervalSchedule().withIntervalInMonths(1)))
			.isEqualTo("Every month");
		assertThat(wordsOf(DailyTimeIntervalScheduleBuilder.dailyTimeIntervalSchedule()
			.withIntervalInHours(2)
			.onSaturdayAndSunday()
			.startingDailyAt(new TimeOfDay(9, 0))
			.endingDailyAt(new TimeOfDay(17, 0)))).isEqualTo("Every 2 hours from 09:00 to 17:00 on Sun, Sat");
		assertThat(ScheduleDescriber.ofDelay(Duration.ofMinutes(1))).isEqualTo("1 minute after each run");
	}

	private static String wordsOf(ScheduleBuilder<?> schedule) {
		return ScheduleDescriber.of(TriggerBuilder.newTrigger().withSchedule(schedule).build());
	}

}
