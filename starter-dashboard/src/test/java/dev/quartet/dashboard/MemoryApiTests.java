package dev.quartet.dashboard;

import org.junit.jupiter.api.Tag;

/**
 * Runs on WebFlux, since the other stores cover Spring MVC.
 */
@Tag("extended")
class MemoryApiTests extends ApiContract {

	@Override
	String[] newStore() {
		return new String[] { Site.WEBFLUX, Site.MEMORY, Site.NO_DATA_SOURCE };
	}

}
