package dev.quartet.sample.orders;

import dev.quartet.sample.TestDatabase;
import dev.quartet.testbed.Database;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;

import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;

@Tag("slow")
class OrderJobsOnMariaDbTests extends OrderJobsTests {

	private static Database database;

	// Not in the method below, where a skip would count as a context that failed to load.
	@BeforeAll
	static void createDatabase() {
		database = TestDatabase.MARIADB.create();
	}

	@DynamicPropertySource
	static void database(DynamicPropertyRegistry registry) {
		TestDatabase.register(database, registry);
	}

}
