package dev.quartet;

/**
 * What a job does about scheduled times that passed while no node could start it.
 */
public enum Misfire {

	/** Follow {@code quartet.defaults.misfire}, which is {@link #RUN_ONCE}. */
	DEFAULT,

	/** Run once, as soon as possible, however many times were missed. */
	RUN_ONCE,

	/** Wait for the next scheduled time. */
	SKIP,

	/** Run once for every missed time. */
	CATCH_UP

}
