package dev.quartet.internal.schedule;

import java.text.ParseException;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Date;
import java.util.List;
import java.util.Objects;
import java.util.TimeZone;
import java.util.stream.Stream;

import org.quartz.Trigger;

final class Triggers {

	private Triggers() {
	}

	static ZonedCronTrigger of(String quartzExpression, ZoneId zone) throws ParseException {
		// By id, as the zone comes back from the database.
		ZonedCronTrigger trigger = ZonedCronTrigger.of(quartzExpression, TimeZone.getTimeZone(zone.getId()));
		trigger.setStartTime(Date.from(Instant.EPOCH));
		return trigger;
	}

	static ZonedCronTrigger of(Cron cron) throws ParseException {
		return of(cron.expression(), cron.zone());
	}

	static Stream<Instant> timesAfter(Trigger trigger, Instant after) {
		return Stream.iterate(trigger.getFireTimeAfter(Date.from(after)), Objects::nonNull, trigger::getFireTimeAfter)
			.map(Date::toInstant);
	}

	static List<Instant> instants(String times) {
		return Stream.of(times.split(" ")).map(Instant::parse).toList();
	}

	static Date date(String time) {
		return Date.from(Instant.parse(time));
	}

}
