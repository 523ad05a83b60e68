package dev.quartet.testbed;

import java.util.Map;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.opentest4j.TestAbortedException;

import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatNoException;

@Tag("fast")
class PrerequisitesTests {

	@Test
	void missingProgramSkipsTheTest() {
		assertThatExceptionOfType(TestAbortedException.class)
			.isThrownBy(() -> Prerequisites.require(false, "pgbouncer", Map.of()))
			.withMessageContaining("pgbouncer is not installed");
	}

	@Test
	void missingProgramFailsTheTestInCi() {
		assertThatExceptionOfType(AssertionError.class)
			.isThrownBy(() -> Prerequisites.require(false, "pgbouncer", Map.of("CI", "true")))
			.withMessageContaining("pgbouncer is not installed");
	}

	@Test
	void installedProgramLetsTheTestRun() {
		assertThatNoException().isThrownBy(() -> Prerequisites.requireProgram("sh"));
	}

}
