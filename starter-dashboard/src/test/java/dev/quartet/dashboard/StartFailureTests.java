package dev.quartet.dashboard;

import java.util.Map;
import java.util.UUID;

import dev.quartet.ContextPropagator;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

@Tag("extended")
class StartFailureTests {

	@Test
	void contextThatCannotBeCapturedIsNotReportedAsAMissingJob() {
		try (Site site = Site.secured("spring.datasource.url=jdbc:h2:mem:" + UUID.randomUUID(),
				"spring.main.sources=" + OversizedContext.class.getName())) {
			assertThat(site.operator().post("/jobs/invoices/runs").status()).isEqualTo(500);
			assertThat(site.operator().get("/jobs/invoices").json().required("actions")).isEmpty();
		}
	}

	static class OversizedContext implements ContextPropagator {

		@Override
		public void capture(Map<String, @Nullable String> context) {
			context.put("tenant", "x".repeat(100_000));
		}

		@Override
		public AutoCloseable restore(Map<String, String> context) {
			return () -> {
			};
		}

	}

}
