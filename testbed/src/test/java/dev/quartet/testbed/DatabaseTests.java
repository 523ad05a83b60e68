package dev.quartet.testbed;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

@Tag("fast")
class DatabaseTests {

	private final Database database = new Database("jdbc:postgresql://localhost/shop?ssl=false", "ann", "secret");

	@Test
	void readsItsAddressFromTheUrl() {
		assertThat(database).extracting(Database::host, Database::port, Database::name)
			.containsExactly("localhost", 5432, "shop");
	}

	@Test
	void anotherPortKeepsTheRestOfTheUrl() {
		assertThat(database.withPort(6432).withParameter("prepareThreshold", "0").properties()).containsExactly(
				"spring.datasource.url=jdbc:postgresql://localhost:6432/shop?ssl=false&prepareThreshold=0",
				"spring.datasource.username=ann", "spring.datasource.password=secret");
	}

}
