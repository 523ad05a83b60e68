package dev.quartet.internal.store;

import java.util.stream.Stream;

import static dev.quartet.internal.store.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * A part of {@link JobStoreContract}.
 */
interface Cases {

	/** Returns the current test's cluster, which has no nodes yet. */
	TestCluster cluster();

	default Ledger ledger() {
		return cluster().ledger();
	}

	/** Waits until every trigger has fired for the last time and every run has ended. */
	default void awaitNoTriggers() {
		eventually().untilAsserted(
				() -> assertThat(cluster().rows("TRIGGERS") + cluster().rows("FIRED_TRIGGERS") + cluster().rows("RUNS"))
					.isZero());
	}

	default int detailRows() {
		return Stream.of("SIMPLE", "CRON", "SIMPROP", "BLOB")
			.mapToInt((type) -> cluster().rows(type + "_TRIGGERS"))
			.sum();
	}

}
