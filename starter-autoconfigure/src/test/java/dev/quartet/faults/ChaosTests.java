package dev.quartet.faults;

import org.junit.jupiter.api.Test;

class ChaosTests {

	@Test
	void clusterKeepsItsPromisesUnderMixedFaults() throws Exception {
		try (ChaosDatabase database = new PostgresChaosDatabase()) {
			ChaosRun.configured().keepsThePromisesOn(database);
		}
	}

}
