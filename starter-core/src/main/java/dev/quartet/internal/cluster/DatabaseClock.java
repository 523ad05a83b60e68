package dev.quartet.internal.cluster;

import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.function.LongSupplier;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The database's time, carried forward between readings by the monotonic clock. The
 * node's own wall clock plays no part.
 * <p>
 * A jump ahead counts only once it has lasted. If it is corrected before that, nothing
 * has fired early and no history has been pruned.
 * <p>
 * In memory this is the system's clock, which is followed at once, as after a laptop's
 * sleep.
 */
public final class DatabaseClock {

	/** Smaller steps of the clock are followed at once, and not logged. */
	public static final Duration JUMP = Duration.ofSeconds(10);

	private static final Logger logger = LoggerFactory.getLogger(DatabaseClock.class);

	private static final long NANOS_PER_MILLI = 1_000_000;

	private final boolean inMemory;

	private final long originNanos = System.nanoTime();

	/** The database's time when the monotonic clock showed {@link #originNanos}. */
	private volatile @Nullable Instant origin;

	private Duration confirmation = Duration.ZERO;

	private Runnable onJumpBack = () -> {
	};

	private @Nullable Long aheadSinceNanos;

	private volatile @Nullable LongSupplier replacement;

	DatabaseClock(boolean inMemory) {
		this.inMemory = inMemory;
		this.replacement = inMemory ? System::currentTimeMillis : null;
	}

	/** Returns milliseconds since 1970. It errs on the early side. */
	public long now() {
		LongSupplier other = replacement;
		if (other != null) {
			return other.getAsLong();
		}
		return Objects.requireNonNullElse(origin, Instant.EPOCH)
			.plusNanos(System.nanoTime() - originNanos)
			.toEpochMilli();
	}

	/** Shows another clock's time from now on. */
	public void replaceWith(LongSupplier other) {
		replacement = other;
	}

	/**
	 * Configures the handling of jumps.
	 * @param confirmation how long a jump ahead must last to count
	 */
	public synchronized void onJumps(Duration confirmation, Runnable onJumpBack) {
		this.confirmation = confirmation;
		this.onJumpBack = onJumpBack;
	}

	/** Takes a reading that was asked for at {@code askedNanos} and has just arrived. */
	synchronized void observe(long databaseMillis, long askedNanos) {
		Instant read = Instant.ofEpochMilli(databaseMillis);
		Instant earliest = read.minusNanos(System.nanoTime() - originNanos);
		Instant latest = read.plusNanos(NANOS_PER_MILLI - (askedNanos - originNanos));
		Instant known = Objects.requireNonNullElse(origin, earliest);
		if (!inMemory && earliest.isAfter(known.plus(JUMP)) && !isConfirmed(Duration.between(known, earliest))) {
			return;
		}
		aheadSinceNanos = null;
		origin = (known.isBefore(earliest) || known.isAfter(latest)) ? earliest : known;
		if (latest.isBefore(known.minus(JUMP))) {
			logger.warn("The database's clock has gone back by {} s", Duration.between(latest, known).toSeconds());
			onJumpBack.run();
		}
	}

	private boolean isConfirmed(Duration jump) {
		if (aheadSinceNanos == null) {
			aheadSinceNanos = System.nanoTime();
			logger.warn("The database's clock has jumped ahead by {} s. This node follows it if that lasts for {} s",
					jump.toSeconds(), confirmation.toSeconds());
		}
		return System.nanoTime() - aheadSinceNanos >= confirmation.toNanos();
	}

}
