package dev.quartet.dashboard;

import dev.quartet.testbed.TestMariaDb;
import org.junit.jupiter.api.Tag;

@Tag("slow")
class MariaDbApiTests extends ApiContract {

	@Override
	String[] store() {
		return TestMariaDb.newDatabase().properties();
	}

}
