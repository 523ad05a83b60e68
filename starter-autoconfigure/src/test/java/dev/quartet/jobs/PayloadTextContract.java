package dev.quartet.jobs;

import java.time.Duration;
import java.util.List;

import dev.quartet.Jobs;
import dev.quartet.RunHandle;
import dev.quartet.RunOptions;
import org.junit.jupiter.api.Test;

import static dev.quartet.jobs.Support.resultOf;
import static org.assertj.core.api.Assertions.assertThat;

/** Any Java string arrives, although a payload is stored in a text column. */
interface PayloadTextContract {

	/** With both real and written-out escapes, and halves of surrogate pairs. */
	List<String> TEXTS = List.of("", "Győr é 日本語 😀", "a\0b", "\\u0000 \\ud83d \\\\", "\\ő", "\uD83D", "\uDE00",
			"\uD83Dx", "\uDE00\uD83D", "\uD83D\uD83D\uDE00", "\uFFFE\uFFFF\u2028",
			"{\"a\",NULL} ? :sched QRTZ_RUNS $1");

	Jobs jobs();

	@Test
	default void anyTextUpToTheLimitArrives() {
		String text = "\0 '\"\\ 😀\n" + "x".repeat(1024 * 1024 - 100);
		assertThat(resultOf(jobs().enqueue(new Work.Words(text, 1))).value(String.class)).isEqualTo(text);
	}

	@Test
	default void anyTextArrivesSinglyAndInBulk() {
		assertEchoTheTexts(payloads().stream().map(jobs()::enqueue).toList());
		assertEchoTheTexts(jobs().enqueueAll(payloads()));
	}

	@Test
	default void anyTextSurvivesAFurtherAttempt() {
		assertEchoTheTexts(jobs().enqueueAll(TEXTS.stream().map((text) -> new Work.Flaky(1, text)).toList()));
	}

	@Test
	default void anyTextSurvivesCancelAndRetry() {
		List<RunHandle> runs = jobs().enqueueAll(payloads(), RunOptions.after(Duration.ofDays(1)));
		assertThat(runs).allMatch((run) -> jobs().cancel(run.id()));
		assertEchoTheTexts(runs.stream().map((run) -> jobs().retry(run.id())).toList());
	}

	private static List<Work.Words> payloads() {
		return TEXTS.stream().map((text) -> new Work.Words(text, 1)).toList();
	}

	private static void assertEchoTheTexts(List<RunHandle> runs) {
		assertThat(runs).map((run) -> resultOf(run).value(String.class)).containsExactlyElementsOf(TEXTS);
	}

}
