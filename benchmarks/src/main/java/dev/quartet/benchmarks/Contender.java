package dev.quartet.benchmarks;

/**
 * The systems that are compared, and how each is set up.
 */
enum Contender {

	QUARTET_JOBS("Quartet, Jobs", false, QuartetCluster::new),

	QUARTET_RECOVERABLE("Quartet, triggers with recovery", false,
			(arena, nodes) -> new QuartetTriggers(arena, nodes, true)),

	QUARTET_TRIGGERS("Quartet, triggers", false, (arena, nodes) -> new QuartetTriggers(arena, nodes, false)),

	DB_SCHEDULER("db-scheduler, tuned", false, DbSchedulerCluster::new),

	JOBRUNR("JobRunr", true, JobRunrCluster::new),

	QUARTZ_TUNED("Quartz, tuned", true, (arena, nodes) -> new QuartzCluster(arena, nodes, true)),

	QUARTZ_DEFAULT("Quartz, defaults", true, (arena, nodes) -> new QuartzCluster(arena, nodes, false));

	private final String label;

	private final boolean slow;

	@SuppressWarnings("ImmutableEnumChecker")
	private final Factory factory;

	Contender(String label, boolean slow, Factory factory) {
		this.label = label;
		this.slow = slow;
		this.factory = factory;
	}

	Cluster open(Arena arena, int nodes) throws Exception {
		return factory.open(arena, nodes);
	}

	/** Returns whether it is stopped after a fixed time instead of being waited for. */
	boolean isSlow() {
		return slow;
	}

	String label() {
		return label;
	}

	private interface Factory {

		Cluster open(Arena arena, int nodes) throws Exception;

	}

}
