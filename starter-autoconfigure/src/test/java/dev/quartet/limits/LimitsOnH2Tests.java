package dev.quartet.limits;

import dev.quartet.autoconfigure.TestApps;
import dev.quartet.backlog.Store;
import org.junit.jupiter.api.Tag;

@Tag("extended")
class LimitsOnH2Tests extends LimitsContract {

	@Override
	TestApps.App app(TestApps apps) {
		return Store.H2.app(apps);
	}

}
