package dev.quartet.sample.orders;

import dev.quartet.sample.TestDatabase;
import dev.quartet.testbed.TestPostgres;

import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;

class OrderJobsOnPostgresTests extends OrderJobsTests {

	@DynamicPropertySource
	static void database(DynamicPropertyRegistry registry) {
		TestDatabase.register(TestPostgres.newDatabase(), registry);
	}

}
