package dev.quartet.internal.support;

import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import static org.awaitility.Awaitility.await;

@Tag("fast")
class BackgroundLoopTests {

	private final BackgroundLoops loops = new BackgroundLoops();

	private final AtomicInteger rounds = new AtomicInteger();

	@AfterEach
	void stop() {
		loops.stop();
	}

	@Test
	void errorDoesNotEndALoop() {
		loops.add("fragile", () -> {
			if (rounds.incrementAndGet() < 3) {
				throw new NoClassDefFoundError("com/example/Base");
			}
			return Duration.ofDays(1);
		});

		loops.start();

		await().until(() -> rounds.get() == 3);
	}

	@Test
	void wakeUpDuringARoundBringsAnother() {
		AtomicReference<BackgroundLoop> loop = new AtomicReference<>();
		loop.set(loops.add("restless", () -> {
			if (rounds.incrementAndGet() < 1_000) {
				Objects.requireNonNull(loop.get()).wake();
			}
			return Duration.ofDays(1);
		}));

		loops.start();

		await().until(() -> rounds.get() == 1_000);
	}

}
