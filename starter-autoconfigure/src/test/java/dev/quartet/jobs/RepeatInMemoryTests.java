package dev.quartet.jobs;

import java.util.function.Supplier;

import dev.quartet.autoconfigure.TestApps;
import org.junit.jupiter.api.Tag;

@Tag("extended")
class RepeatInMemoryTests extends RepeatContract {

	@Override
	Supplier<TestApps.App> newStore() {
		return () -> apps.withoutDatabase().with(Support.MEMORY);
	}

}
