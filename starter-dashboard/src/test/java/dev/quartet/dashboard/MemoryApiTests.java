package dev.quartet.dashboard;

class MemoryApiTests extends ApiContract {

	@Override
	String[] store() {
		return new String[] { Site.MEMORY, Site.NO_DATA_SOURCE };
	}

}
