package dev.quartet.internal.cluster;

/**
 * What one node tells the others after a commit. It is only a hint to look sooner: polls
 * find everything that a lost notification announced.
 *
 * @param dueAt the earliest time at which something new is due, or {@link #NEVER}
 * @param cancels whether a running run was asked to stop
 * @param finishes whether a run has finished that someone may be waiting for
 */
public record Notification(long dueAt, boolean cancels, boolean finishes) {

	public static final long NEVER = Long.MAX_VALUE;

	public static final Notification NONE = new Notification(NEVER, false, false);

	public static final Notification DUE_NOW = due(0);

	public static final Notification CANCELS = new Notification(NEVER, true, false);

	public static final Notification FINISHES = new Notification(NEVER, false, true);

	static final Notification ANYTHING = new Notification(0, true, true);

	public static Notification due(long time) {
		return new Notification(time, false, false);
	}

	public Notification and(Notification other) {
		return new Notification(Math.min(dueAt, other.dueAt), cancels || other.cancels, finishes || other.finishes);
	}

	String encode() {
		return (cancels ? "c" : "-") + (finishes ? "f" : "-") + dueAt;
	}

	static Notification decode(String text) {
		try {
			return new Notification(Long.parseLong(text.substring(2)), text.charAt(0) == 'c', text.charAt(1) == 'f');
		}
		catch (NumberFormatException | IndexOutOfBoundsException ex) {
			return ANYTHING;
		}
	}

}
