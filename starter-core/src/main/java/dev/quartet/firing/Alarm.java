package dev.quartet.firing;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

import dev.quartet.cluster.DatabaseClock;
import dev.quartet.cluster.News;
import dev.quartet.support.BackgroundLoop;
import dev.quartet.support.BackgroundLoops;

/**
 * Wakes Quartz's loop at the next moment when a claim may find something.
 */
final class Alarm {

	private static final Duration IDLE = Duration.ofSeconds(1);

	private final DatabaseClock clock;

	private final Signals signals;

	private final AtomicLong time = new AtomicLong();

	private final BackgroundLoop loop;

	private volatile long taken;

	Alarm(DatabaseClock clock, Signals signals, BackgroundLoops loops) {
		this.clock = clock;
		this.signals = signals;
		this.loop = loops.add("alarm", () -> {
			long left = time.get() - clock.now();
			if (left <= 0) {
				signals.look();
			}
			return (left <= 0 || left > IDLE.toMillis()) ? IDLE : Duration.ofMillis(left);
		});
	}

	void noLaterThan(long databaseTime) {
		if (databaseTime < time.getAndAccumulate(databaseTime, Math::min)) {
			loop.wake();
		}
	}

	/** Lets the next claim go ahead, and wakes nobody: the caller sees to that. */
	void keepDue(long databaseTime) {
		time.accumulateAndGet(databaseTime, Math::min);
	}

	void ringIfDue() {
		if (time.get() <= clock.now()) {
			signals.look();
		}
	}

	/**
	 * Returns whether the time has come, and if so clears it for the claim to set anew.
	 */
	boolean take() {
		if (time.get() > clock.now()) {
			return false;
		}
		taken = time.getAndSet(News.NEVER);
		return true;
	}

	/** Returns the earliest time that had been announced when it was last taken. */
	long taken() {
		return taken;
	}

}
