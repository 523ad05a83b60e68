package dev.quartet.test;

import java.util.function.Consumer;

import org.springframework.test.context.TestContext;
import org.springframework.test.context.support.AbstractTestExecutionListener;

/**
 * Sets the scheduler back before each test, since contexts outlive tests.
 */
final class TestSchedulerExecutionListener extends AbstractTestExecutionListener {

	/** After the test's fields are injected, and before its transaction begins. */
	@Override
	public int getOrder() {
		return 3_500;
	}

	@Override
	public void prepareTestInstance(TestContext test) {
		withScheduler(test, TestScheduler::rememberStartUp);
	}

	@Override
	public void beforeTestMethod(TestContext test) {
		withScheduler(test, TestScheduler::reset);
	}

	private static void withScheduler(TestContext test, Consumer<TestScheduler> action) {
		if (test.hasApplicationContext()) {
			test.getApplicationContext().getBeanProvider(TestScheduler.class).ifAvailable(action);
		}
	}

}
