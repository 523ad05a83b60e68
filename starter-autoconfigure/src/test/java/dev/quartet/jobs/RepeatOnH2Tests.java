package dev.quartet.jobs;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

import com.zaxxer.hikari.HikariDataSource;
import dev.quartet.autoconfigure.TestApps;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;

@Tag("extended")
class RepeatOnH2Tests extends StoredRepeatContract {

	private final List<HikariDataSource> pools = new ArrayList<>();

	/** The pool outlasts the applications, and keeps the database open. */
	@Override
	Supplier<TestApps.App> newStore() {
		try {
			HikariDataSource pool = new JobsOnH2Tests.H2().dataSource();
			pools.add(pool);
			return () -> apps.withoutDatabase().withBean("dataSource", pool);
		}
		catch (IOException | ReflectiveOperationException ex) {
			throw new IllegalStateException(ex);
		}
	}

	@AfterAll
	void closePools() {
		apps.close();
		pools.forEach(HikariDataSource::close);
	}

}
