package dev.quartet.jobs;

import dev.quartet.Jobs;
import dev.quartet.autoconfigure.TestApps;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;

/** A PostgreSQL database whose encoding lacks most characters. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class PayloadTextInLatin1Tests implements PayloadTextContract {

	private final TestApps apps = new TestApps();

	private Jobs jobs;

	@BeforeAll
	void start() {
		String name = apps.database().name() + "_latin1";
		apps.sql().execute("CREATE DATABASE " + name + " TEMPLATE template0 ENCODING 'LATIN1'");
		jobs = Support.jobs(apps.app(Work.class)
			.with("spring.datasource.url=" + apps.database().url().replace(apps.database().name(), name))
			.start());
	}

	@AfterAll
	void stop() {
		apps.close();
	}

	@Override
	public Jobs jobs() {
		return jobs;
	}

}
