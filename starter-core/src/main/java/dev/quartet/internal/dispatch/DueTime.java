package dev.quartet.internal.dispatch;

import java.time.Duration;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicLong;

import dev.quartet.internal.cluster.DatabaseClock;
import dev.quartet.internal.cluster.Notification;

/**
 * The next moment at which a claim may find something.
 */
final class DueTime {

	private final DatabaseClock clock;

	private final AtomicLong time = new AtomicLong();

	private volatile Runnable onEarlier = () -> {
	};

	DueTime(DatabaseClock clock) {
		this.clock = clock;
	}

	void noLaterThan(long databaseTime) {
		if (databaseTime < time.getAndAccumulate(databaseTime, Math::min)) {
			onEarlier.run();
		}
	}

	void after(long millis) {
		noLaterThan(clock.now() + millis);
	}

	/** Like {@link #after}, but also drops a time that has come. */
	void postpone(long millis) {
		take();
		after(millis);
	}

	boolean hasCome() {
		return time.get() <= clock.now();
	}

	void onEarlier(Runnable listener) {
		onEarlier = listener;
	}

	Duration timeLeft(Duration limit) {
		return Duration.ofMillis(Math.max(0, Math.min(time.get() - clock.now(), limit.toMillis())));
	}

	/** If the time has come, returns and clears it. The claim then sets the next one. */
	OptionalLong take() {
		return hasCome() ? OptionalLong.of(time.getAndSet(Notification.NEVER)) : OptionalLong.empty();
	}

}
