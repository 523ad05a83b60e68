package dev.quartet.jobs;

import java.time.Duration;
import java.time.Instant;
import java.util.List;

import dev.quartet.RunOptions;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

/** {@link RunOptions} as a value. See {@link RunOptionsContract} for their effects. */
class RunOptionsTests {

	private static final Instant NOON = Instant.parse("2030-03-01T12:00:00Z");

	@Test
	void eachMethodReturnsACopyThatKeepsTheRest() {
		RunOptions plain = RunOptions.at(NOON);
		RunOptions full = plain.priority(1).key("first").priority(9).key("doc");
		assertThat(full.time()).contains(NOON);
		assertThat(full.delay()).isZero();
		assertThat(full.priority()).contains(9);
		assertThat(full.key()).contains("doc");
		assertThat(plain.priority()).isEmpty();
		assertThat(plain.key()).isEmpty();
	}

	@Test
	void optionsAreEqualIfAllTheirPartsAre() {
		RunOptions delayed = RunOptions.after(Duration.ofMinutes(1));
		RunOptions same = RunOptions.after(Duration.ofSeconds(60)).key("doc").priority(9);
		assertThat(delayed.priority(9).key("doc")).isEqualTo(same).hasSameHashCodeAs(same);
		assertThat(RunOptions.after(Duration.ofSeconds(-1))).isEqualTo(RunOptions.now());
		assertThat(List.of(RunOptions.now(), RunOptions.at(NOON), RunOptions.at(NOON.plusNanos(1)), delayed,
				delayed.priority(5), delayed.priority(9), delayed.key("doc"), delayed.key("DOC"), same))
			.doesNotHaveDuplicates();
	}

	@Test
	void textReadsLikeTheCall() {
		assertThat(RunOptions.now()).hasToString("now()");
		assertThat(RunOptions.at(NOON).key("doc")).hasToString("at(2030-03-01T12:00:00Z).key(doc)");
		assertThat(RunOptions.after(Duration.ofMinutes(1)).priority(9)).hasToString("after(PT1M).priority(9)");
	}

	@Test
	void valuesBeyondTheLimitsAreRefused() {
		assertRefused("from -1000 to 1000", () -> RunOptions.now().priority(1_001),
				() -> RunOptions.now().priority(-1_001), () -> RunOptions.now().priority(Integer.MIN_VALUE));
		assertRefused("too long", () -> RunOptions.after(Duration.ofDays(365_000).plusNanos(1)),
				() -> RunOptions.after(Duration.ofSeconds(Long.MAX_VALUE)));
		assertRefused("too far", () -> RunOptions.at(Instant.parse("9999-12-31T00:00:00Z")),
				() -> RunOptions.at(Instant.MAX));
	}

	@Test
	void nullsAndBlankKeysAreRefused() {
		assertRefused("must not be null", () -> RunOptions.at(null), () -> RunOptions.after(null));
		assertRefused("must not be blank", () -> RunOptions.now().key(null), () -> RunOptions.now().key(" "));
	}

	private static void assertRefused(String reason, ThrowingCallable... calls) {
		assertThat(calls)
			.allSatisfy((call) -> assertThatIllegalArgumentException().isThrownBy(call).withMessageContaining(reason));
	}

}
