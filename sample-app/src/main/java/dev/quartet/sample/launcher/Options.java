package dev.quartet.sample.launcher;

import java.time.Duration;
import java.time.temporal.ChronoUnit;

import dev.quartet.testbed.Database;
import org.jspecify.annotations.Nullable;

import org.springframework.boot.convert.DurationStyle;
import org.springframework.core.env.Environment;
import org.springframework.util.Assert;
import org.springframework.util.StringUtils;

/**
 * What the launcher was asked for.
 *
 * @param duration how long the cluster runs once it is up
 * @param database the configured database, if there is one
 */
record Options(Duration duration, @Nullable Database database) {

	static Options from(Environment environment) {
		String url = environment.getProperty("spring.datasource.url", "").strip();
		Database database = url.isEmpty() ? null
				: new Database(url, environment.getProperty("spring.datasource.username", ""),
						environment.getProperty("spring.datasource.password", ""));
		return new Options(duration(environment.getProperty("duration", "")), database);
	}

	private static Duration duration(String text) {
		if (text.isBlank()) {
			return ChronoUnit.FOREVER.getDuration();
		}
		try {
			Duration duration = DurationStyle.detectAndParse(StringUtils.trimAllWhitespace(text), ChronoUnit.SECONDS);
			Assert.isTrue(!duration.isNegative(), "It is negative");
			return duration;
		}
		catch (IllegalArgumentException ex) {
			throw new IllegalArgumentException("-Dduration is '" + text + "'. Give a time such as 30s or 5m.", ex);
		}
	}

}
