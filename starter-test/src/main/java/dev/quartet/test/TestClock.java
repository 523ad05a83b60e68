package dev.quartet.test;

import java.time.Clock;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A clock that moves only when it is told to.
 */
final class TestClock extends Clock {

	private final Hands hands;

	private final ZoneId zone;

	TestClock() {
		this(new Hands(), ZoneOffset.UTC);
	}

	private TestClock(Hands hands, ZoneId zone) {
		this.hands = hands;
		this.zone = zone;
	}

	@Override
	public Instant instant() {
		return Instant.ofEpochMilli(hands.now.get());
	}

	@Override
	public ZoneId getZone() {
		return zone;
	}

	@Override
	public Clock withZone(ZoneId other) {
		return new TestClock(hands, other);
	}

	/**
	 * Stops the clock at the system's time.
	 * @param shared whether the application takes its times from this clock
	 */
	void reset(boolean shared) {
		hands.stoppedAt = System.currentTimeMillis();
		hands.now.set(hands.stoppedAt);
		hands.exact = shared;
	}

	void advanceTo(long time) {
		hands.now.accumulateAndGet(time, Math::max);
	}

	void jumpTo(long time) {
		hands.now.set(time);
		hands.exact = true;
	}

	/**
	 * Returns by how much a time that the application has just given is ahead of this
	 * clock only because the system's has gone on. Without that allowance, a trigger that
	 * starts "now" would not be due, nor "in an hour" after an hour.
	 */
	long leadOf(long time) {
		long system = System.currentTimeMillis();
		if (time >= hands.stoppedAt && time <= system + 1) {
			return Math.max(0, time - millis());
		}
		// One more, because a run's time is rounded up to the millisecond.
		return hands.exact ? 0 : system - hands.stoppedAt + 1;
	}

	/** Returns whether the system's clock has shown this time since the context began. */
	boolean wasSystemTime(long time) {
		return time >= hands.createdAt && time <= System.currentTimeMillis();
	}

	/** What the views in all zones share. */
	private static final class Hands {

		/** In whole seconds, like the start of a cron trigger. */
		private final long createdAt = Instant.now().truncatedTo(ChronoUnit.SECONDS).toEpochMilli();

		private volatile long stoppedAt = System.currentTimeMillis();

		private final AtomicLong now = new AtomicLong(stoppedAt);

		private volatile boolean exact;

	}

}
