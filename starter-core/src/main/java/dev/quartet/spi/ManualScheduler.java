package dev.quartet.spi;

import java.util.List;
import java.util.Optional;
import java.util.function.BiPredicate;

import dev.quartet.Jobs;
import dev.quartet.Run;
import org.jspecify.annotations.Nullable;
import org.quartz.Calendar;
import org.quartz.spi.OperableTrigger;

/**
 * What a {@link SchedulerDriver} can do with its scheduler.
 */
public interface ManualScheduler {

	/**
	 * Claims the earliest attempt that is due by the given time, and advances the
	 * driver's time to it.
	 */
	Optional<ClaimedAttempt> claimNext(long noLaterThan);

	/** Like {@link Jobs#find}, even if the test has mocked that bean. */
	Optional<Run> find(String runId);

	/** Returns the ids of the runs that wait for an attempt, the earliest first. */
	List<String> queuedRunIds();

	/** Returns the payloads of those runs, as their jobs will read them. */
	List<Object> queuedPayloads();

	List<String> jobNames();

	/**
	 * Moves the schedules along with a time that has been set, and drops all leads.
	 * @param move changes a trigger's times, and returns false if it has none left
	 */
	void moveSchedules(BiPredicate<OperableTrigger, @Nullable Calendar> move);

	/** Copies the store's contents, and returns the action that restores them. */
	Runnable snapshot();

	/**
	 * An attempt that must now be run.
	 *
	 * @param work runs it on the calling thread, and stores its result
	 */
	record ClaimedAttempt(String runId, String job, Runnable work) {

	}

}
