package dev.quartet.benchmarks;

/**
 * One question about speed, with the runs that answer it.
 */
interface Scenario {

	void run(Bench bench) throws Exception;

	/** Returns the heap limit of the scenario's JVM. */
	default String heap() {
		return "2g";
	}

}
