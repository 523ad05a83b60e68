package dev.quartet.benchmarks;

/**
 * The nodes of one scheduling system on one database. They fire nothing until started.
 */
interface Cluster extends AutoCloseable {

	/** Stores the runs with the numbers from {@code from} up to {@code to}, due now. */
	void enqueueAll(int from, int to) throws Exception;

	void start() throws Exception;

	/** Returns how many of this many enqueued runs the database shows as completed. */
	long completed(int enqueued);

	@Override
	void close();

}
