package dev.quartet.internal.execution;

import org.jspecify.annotations.Nullable;
import org.quartz.JobKey;

/**
 * How a claimed run uses the node's threads.
 *
 * @param share whose thread time it counts as; null for a schedule, which goes first
 * @param limit how many threads the runs that have a share may take together
 * @param quick whether its thread goes on with prefetched runs
 * @param prefetched whether it has to wait for a thread
 */
public record Placement(@Nullable JobKey share, int limit, boolean quick, boolean prefetched) {

	/** For a run that has a thread to itself, whatever else is running. */
	public static final Placement ALONE = new Placement(null, Integer.MAX_VALUE, false, false);

}
