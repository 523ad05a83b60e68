package dev.quartet.autoconfigure.observe;

import java.util.Optional;

import dev.quartet.autoconfigure.QuartetAutoConfiguration;
import dev.quartet.internal.definition.JobCatalog;
import dev.quartet.internal.engine.Engine;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.tracing.Tracer;
import io.micrometer.tracing.propagation.Propagator;
import org.jspecify.annotations.Nullable;

import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.scheduling.quartz.SchedulerFactoryBean;

/**
 * Reports on the node to Actuator and Micrometer.
 */
@AutoConfiguration(after = QuartetAutoConfiguration.class)
@ConditionalOnBean(Engine.class)
public final class QuartetObservabilityAutoConfiguration {

	/**
	 * Waits for all beans, since the registry may depend on some that need the engine.
	 */
	@Bean
	SmartInitializingSingleton quartetObservations(ListableBeanFactory beans,
			ObjectProvider<ObservationRegistry> registries) {
		return () -> registries.ifUnique((registry) -> engineIn(beans).ifPresent(
				(engine) -> engine.runner().observeWith(new RunObservations(registry, new JobTags(engine.catalog())))));
	}

	/** Returns nothing where a test has put a mock in the scheduler's place. */
	private static Optional<Engine> engineIn(ListableBeanFactory beans) {
		return (beans.getBeanNamesForType(SchedulerFactoryBean.class).length > 0)
				? Optional.of(beans.getBean(Engine.class)) : Optional.empty();
	}

	@Configuration(proxyBeanMethods = false)
	@ConditionalOnClass({ HealthIndicator.class, ConditionalOnEnabledHealthIndicator.class })
	static class HealthConfiguration {

		@Bean
		@ConditionalOnMissingBean(name = "quartetHealthIndicator")
		@ConditionalOnEnabledHealthIndicator("quartet")
		@Nullable QuartetHealthIndicator quartetHealthIndicator(ListableBeanFactory beans) {
			return engineIn(beans).map((engine) -> new QuartetHealthIndicator(engine.operations(), engine.loops()))
				.orElse(null);
		}

	}

	@Configuration(proxyBeanMethods = false)
	@ConditionalOnClass(MeterRegistry.class)
	static class MetricsConfiguration {

		/**
		 * Not a MeterBinder: those are created with the registry, which the scheduler's
		 * own pool and the jobs' beans may depend on.
		 */
		@Bean
		SmartInitializingSingleton quartetMetrics(ListableBeanFactory beans, ObjectProvider<MeterRegistry> registries) {
			return () -> registries.ifUnique((registry) -> engineIn(beans).ifPresent((engine) -> {
				JobCatalog catalog = engine.catalog();
				engine.operations().onRecorded(new RunMetrics(registry, new JobTags(catalog))::record);
				new ClusterMetrics(engine.operations(), registry, catalog).register();
			}));
		}

	}

	@Configuration(proxyBeanMethods = false)
	@ConditionalOnClass(Tracer.class)
	static class TracingConfiguration {

		@Bean
		TracePropagator quartetTracePropagator(ObjectProvider<Tracer> tracers, ObjectProvider<Propagator> propagators) {
			return new TracePropagator(tracers.getIfUnique(() -> Tracer.NOOP),
					propagators.getIfUnique(() -> Propagator.NOOP));
		}

	}

}
