package dev.quartet.model;

import java.util.Arrays;
import java.util.stream.LongStream;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.quartz.SchedulerException;

/**
 * Checks limits, order and keys against the {@link Reference}. {@code -Dmodel.seeds=7} or
 * {@code -Dmodel.seeds=1-300} chooses other seeds.
 */
@Execution(ExecutionMode.CONCURRENT)
@Tag("extended")
class ModelTests {

	@ParameterizedTest
	@EnumSource
	void followsTheReferenceAndKeepsRates(Cluster.Kind kind) throws SchedulerException {
		long[] seeds = seeds("2");
		try (Cluster cluster = start(kind)) {
			Arrays.stream(seeds).forEach((seed) -> new Scenario(cluster, seed).run());
			new RateScenario(cluster, seeds[0]).run();
		}
	}

	@Tag("slow")
	@ParameterizedTest
	@EnumSource
	void followsTheReferenceWithMoreSeeds(Cluster.Kind kind) {
		try (Cluster cluster = start(kind)) {
			Arrays.stream(seeds("11-16")).forEach((seed) -> new Scenario(cluster, seed).run());
		}
	}

	private static Cluster start(Cluster.Kind kind) {
		Cluster cluster = new Cluster(kind);
		cluster.start();
		return cluster;
	}

	private static long[] seeds(String usual) {
		String[] range = System.getProperty("model.seeds", usual).split("-", 2);
		return LongStream.rangeClosed(Long.parseLong(range[0].strip()), Long.parseLong(range[range.length - 1].strip()))
			.toArray();
	}

}
