package dev.quartet.internal.schedule;

import java.time.Duration;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

@Tag("fast")
class DurationsTests {

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			15m                    | PT15M
			' 15  m '              | PT15M
			15 Minutes             | PT15M
			15MIN                  | PT15M
			1h30m                  | PT1H30M
			1H30M                  | PT1H30M
			1 hour and 30 minutes  | PT1H30M
			1 hour, 30 mins        | PT1H30M
			1.5h                   | PT1H30M
			PT15M                  | PT15M
			p1dt0.5s               | PT24H0.5S
			500ms                  | PT0.5S
			30S                    | PT30S
			2d                     | PT48H
			1 week                 | PT168H
			""")
	void isReadAsTyped(String text, Duration expected) {
		assertThat(Durations.parse(text)).isEqualTo(expected);
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			''                      | it is empty
			15                      | it has no unit
			0s                      | more than zero
			PT0S                    | more than zero
			-5m                     | more than zero
			PT-5M                   | more than zero
			15M                     | minutes or months
			1 month                 | vary in length
			P1M                     | ISO-8601
			5 parsecs               | "parsecs" is not a unit
			1h30                    | each with a unit
			1,5h                    | each with a unit
			1m 5m                   | minutes twice
			0.5ms                   | whole milliseconds
			PT0.0001S               | whole milliseconds
			99999999999999999999d   | 100 years
			P99999D                 | 100 years
			""")
	void isRefusedWithItsCause(String text, String cause) {
		assertThatIllegalArgumentException().isThrownBy(() -> Durations.parse(text))
			.withMessageContainingAll('"' + text + '"', cause);
	}

}
