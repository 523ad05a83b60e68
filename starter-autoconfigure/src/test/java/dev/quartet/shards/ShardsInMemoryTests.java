package dev.quartet.shards;

import dev.quartet.autoconfigure.TestApps;
import org.junit.jupiter.api.Tag;

@Tag("extended")
class ShardsInMemoryTests extends ShardsContract {

	@Override
	TestApps.App app(TestApps apps) {
		return apps.withoutDatabase().with("spring.quartz.job-store-type=memory");
	}

}
