package dev.quartet.sample.orders;

import java.time.Duration;

import dev.quartet.sample.ShopApplication;
import dev.quartet.testbed.JavaProcess;
import dev.quartet.testbed.TestPostgres;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

@Tag("extended")
class OneShotTests {

	@Test
	void runsOneJobWithoutOpeningAPortAndExits() {
		try (JavaProcess shop = JavaProcess.of(ShopApplication.class)
			.properties(TestPostgres.newDatabase().properties())
			.env("QUARTET_RUN", "cleanup")
			.start()) {

			assertThat(shop.awaitExit(Duration.ofMinutes(3))).as(shop.output()).isZero();

			assertThat(shop.output()).containsOnlyOnce("Unpaid orders expired: 0")
				.doesNotContain("Sales so far", "The dashboard is at")
				.doesNotContainPattern("started on port \\d");
		}
	}

}
