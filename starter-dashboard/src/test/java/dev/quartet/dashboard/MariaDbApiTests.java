package dev.quartet.dashboard;

import dev.quartet.testbed.TestMariaDb;

class MariaDbApiTests extends ApiContract {

	@Override
	String[] store() {
		return TestMariaDb.newDatabase().properties();
	}

}
