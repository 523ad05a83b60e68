package dev.quartet.spi;

import java.util.Comparator;

/**
 * A place in the history. Many attempts end in the same millisecond, so the time alone
 * would not do.
 */
public record Position(long time, String runId, int attempt) implements Comparable<Position> {

	/** Lies after every attempt. */
	public static final Position END = new Position(Long.MAX_VALUE, "", 0);

	private static final Comparator<Position> ORDER = Comparator.comparingLong(Position::time)
		.thenComparing(Position::runId)
		.thenComparingInt(Position::attempt);

	@Override
	public int compareTo(Position other) {
		return ORDER.compare(this, other);
	}

}
