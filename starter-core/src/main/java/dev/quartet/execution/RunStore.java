package dev.quartet.execution;

import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Consumer;

import dev.quartet.Run;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;
import org.quartz.spi.JobStore;

/**
 * What Quartet needs of a store beyond Quartz's {@link JobStore}.
 */
public interface RunStore {

	/** Returns the time by the clock that decides what is due. */
	long now();

	/**
	 * Stores all of the runs or none.
	 * @param unlessCommitted is called if the caller's transaction does not commit
	 * @throws IllegalArgumentException if a job does not exist
	 */
	void enqueue(List<QueuedRun> runs, Runnable unlessCommitted) throws JobPersistenceException;

	/** Stores a run unless its key is taken, and returns the id of the key's run. */
	String enqueueUnique(QueuedRun run, String key, Runnable unlessCommitted) throws JobPersistenceException;

	/** Makes this node start the run, as soon as the job may, and claim nothing else. */
	void runHere(QueuedRun run) throws JobPersistenceException;

	Optional<Run> find(String runId) throws JobPersistenceException;

	boolean cancel(String runId) throws JobPersistenceException;

	/** Queues a run that ended without success, and returns the new attempt's number. */
	OptionalInt retry(String runId, Runnable unlessCommitted) throws JobPersistenceException;

	/** Returns the last attempts of those runs that have finished. */
	List<HistoryEntry> finished(Collection<String> runIds) throws JobPersistenceException;

	/** Returns the JSON of a run's result, however long it is. */
	default Optional<String> result(String runId) throws JobPersistenceException {
		return finished(List.of(runId)).stream().map(HistoryEntry::result).filter(Objects::nonNull).findFirst();
	}

	/** Returns those runs of which the store is sure that it no longer knows them. */
	default List<String> forgotten(Collection<String> runIds) throws JobPersistenceException {
		return List.of();
	}

	/** Returns the whole history, if this process holds it and no database does. */
	default List<HistoryEntry> remembered() {
		return List.of();
	}

	/**
	 * Returns the queued runs that have no trigger yet, which only the memory store has.
	 */
	default List<QueuedRun> waiting() {
		return List.of();
	}

	/**
	 * Hands over entries as they go into a history in memory, which may forget them soon
	 * after. The listener must be quick.
	 */
	default void onRecorded(Consumer<List<HistoryEntry>> listener) {
	}

	/** Returns whether a job is paused, if this process knows it and no database does. */
	default boolean isPaused(JobKey job) {
		return false;
	}

	/** Calls the listener when runs may have finished. */
	void onFinishes(Runnable listener);

	/** Returns how often to ask for finished runs when the listener stays quiet. */
	Duration pollInterval();

}
