package dev.quartet.dashboard;

import java.util.UUID;

import org.junit.jupiter.api.Tag;

@Tag("extended")
class H2ApiTests extends ApiContract {

	@Override
	String[] newStore() {
		return new String[] { "spring.datasource.url=jdbc:h2:mem:" + UUID.randomUUID() };
	}

}
