package dev.quartet.sample.launcher;

import dev.quartet.testbed.Database;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.mock.env.MockEnvironment;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

@Tag("fast")
class OptionsTests {

	private final MockEnvironment environment = new MockEnvironment();

	@ParameterizedTest
	@ValueSource(strings = { "120", "120s", "2m", " 2 M ", "PT2M" })
	void durationIsReadAsPeopleTypeIt(String text) {
		assertThat(Options.from(environment.withProperty("duration", text)).duration()).hasMinutes(2);
	}

	@ParameterizedTest
	@ValueSource(strings = { "soon", "-5s", "true" })
	void badDurationIsRefusedWithAnExample(String text) {
		assertThatThrownBy(() -> Options.from(environment.withProperty("duration", text))).hasMessageContainingAll(text,
				"30s");
	}

	@Test
	void databaseIsConfiguredByItsUrl() {
		assertThat(Options.from(environment).database()).isNull();
		environment.withProperty("spring.datasource.url", " jdbc:postgresql:shop ")
			.withProperty("spring.datasource.username", "shop");
		assertThat(Options.from(environment).database()).isEqualTo(new Database("jdbc:postgresql:shop", "shop", ""));
	}

}
