package dev.quartet.cluster;

/**
 * What one node tells the others after a commit. It is only a hint to look sooner: polls
 * find everything that lost news would have told.
 *
 * @param dueAt the earliest time at which something new is due, or {@link #NEVER}
 * @param cancels whether a running run was asked to stop
 * @param finishes whether a run has finished that someone may be waiting for
 */
public record News(long dueAt, boolean cancels, boolean finishes) {

	public static final long NEVER = Long.MAX_VALUE;

	public static final News NONE = new News(NEVER, false, false);

	public static final News DUE_NOW = due(0);

	public static final News CANCELS = new News(NEVER, true, false);

	public static final News FINISHES = new News(NEVER, false, true);

	static final News ANYTHING = new News(0, true, true);

	public static News due(long time) {
		return new News(time, false, false);
	}

	public News and(News other) {
		return new News(Math.min(dueAt, other.dueAt), cancels || other.cancels, finishes || other.finishes);
	}

	String encode() {
		return (cancels ? "c" : "-") + (finishes ? "f" : "-") + dueAt;
	}

	static News decode(String text) {
		try {
			return new News(Long.parseLong(text.substring(2)), text.charAt(0) == 'c', text.charAt(1) == 'f');
		}
		catch (NumberFormatException | IndexOutOfBoundsException ex) {
			return ANYTHING;
		}
	}

}
