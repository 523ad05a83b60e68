package dev.quartet.testbed;

import java.util.Map;

import org.opentest4j.TestAbortedException;

/**
 * Skips a test that needs something this machine lacks. Where the environment variable
 * {@code CI} is set, the test fails instead.
 */
public final class Prerequisites {

	private Prerequisites() {
	}

	public static void requireProgram(String name) {
		require(Programs.find(name).isPresent(), name);
	}

	public static void require(boolean installed, String name) {
		require(installed, name, System.getenv());
	}

	static void require(boolean installed, String name, Map<String, String> environment) {
		if (installed) {
			return;
		}
		if (environment.containsKey("CI")) {
			throw new AssertionError(name + " is not installed, and with CI set no test may be skipped");
		}
		throw new TestAbortedException("Skipped because " + name + " is not installed");
	}

}
