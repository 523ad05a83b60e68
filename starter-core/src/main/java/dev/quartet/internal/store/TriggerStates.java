package dev.quartet.internal.store;

import org.quartz.Trigger;
import org.quartz.impl.jdbcjobstore.Constants;

/**
 * The values of {@code TRIGGER_STATE} that Quartet needs. Stock Quartz also has
 * {@code ACQUIRED} and {@code PAUSED_BLOCKED}.
 */
public final class TriggerStates {

	public static final String WAITING = Constants.STATE_WAITING;

	public static final String PAUSED = Constants.STATE_PAUSED;

	public static final String COMPLETE = Constants.STATE_COMPLETE;

	public static final String ERROR = Constants.STATE_ERROR;

	/** Stored only where nodes of another kind have run; see {@link Coexistence}. */
	public static final String BLOCKED = Constants.STATE_BLOCKED;

	/**
	 * Means {@code COMPLETE}. Quartet 0.1 kept stock from deleting a running run with it.
	 */
	public static final String EXECUTING = Constants.STATE_EXECUTING;

	private TriggerStates() {
	}

	/** Returns what a stored state means to Quartz's API. */
	public static Trigger.TriggerState of(String stored, boolean jobIsBlocked) {
		return switch (stored) {
			case PAUSED, Constants.STATE_PAUSED_BLOCKED -> Trigger.TriggerState.PAUSED;
			case COMPLETE, EXECUTING -> Trigger.TriggerState.COMPLETE;
			case ERROR -> Trigger.TriggerState.ERROR;
			case Constants.STATE_DELETED -> Trigger.TriggerState.NONE;
			default -> jobIsBlocked ? Trigger.TriggerState.BLOCKED : Trigger.TriggerState.NORMAL;
		};
	}

}
