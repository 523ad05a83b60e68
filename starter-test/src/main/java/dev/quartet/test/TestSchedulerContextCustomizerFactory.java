package dev.quartet.test;

import java.util.List;

import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.test.context.ContextConfigurationAttributes;
import org.springframework.test.context.ContextCustomizer;
import org.springframework.test.context.ContextCustomizerFactory;
import org.springframework.test.context.MergedContextConfiguration;

/**
 * Gives every context of Spring's test framework a {@link TestScheduler} and a store of
 * its own. An application that is started in another way keeps its real scheduler.
 */
final class TestSchedulerContextCustomizerFactory implements ContextCustomizerFactory {

	@Override
	public ContextCustomizer createContextCustomizer(Class<?> testClass,
			List<ContextConfigurationAttributes> attributes) {
		return new Customizer();
	}

	/** All instances are equal, so that contexts are still cached. */
	private record Customizer() implements ContextCustomizer {

		private static final String SCHEDULER = "quartetTestScheduler";

		@Override
		public void customizeContext(ConfigurableApplicationContext context, MergedContextConfiguration merged) {
			boolean enabled = Binder.get(context.getEnvironment())
				.bind("quartet.test.enabled", Boolean.class)
				.orElseGet(() -> true);
			if (enabled) {
				TestClock clock = new TestClock();
				TestDriver driver = new TestDriver(clock);
				context.getBeanFactory().registerSingleton("quartetTestDriver", driver);
				context.getBeanFactory().registerSingleton(SCHEDULER, new TestScheduler(context, driver, clock));
			}
		}

	}

}
