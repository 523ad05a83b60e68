package dev.quartet.upgrade;

import java.util.List;
import java.util.Objects;

import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.transport.ReceiverContext;
import io.micrometer.tracing.Span;
import io.micrometer.tracing.TraceContext;
import io.micrometer.tracing.propagation.Propagator;

import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Bean;

/** Tracing in which every caller's trace is the name of its node. */
class Traces implements Propagator, ObservationHandler<ReceiverContext<Object>> {

	private static final String HEADER = "traceparent";

	private static final ThreadLocal<String> CURRENT = new ThreadLocal<>();

	private final String node;

	Traces(@Value("${" + Shop.NODE + "}") String node) {
		this.node = node;
	}

	@Bean
	ObservationRegistry observationRegistry() {
		ObservationRegistry registry = ObservationRegistry.create();
		registry.observationConfig().observationHandler(this);
		return registry;
	}

	/** Returns the trace that this thread's attempt continues, or an empty text. */
	String current() {
		return Objects.requireNonNullElse(CURRENT.get(), "");
	}

	@Override
	public List<String> fields() {
		return List.of(HEADER);
	}

	@Override
	public <C> void inject(TraceContext context, C carrier, Setter<C> setter) {
		setter.set(carrier, HEADER, node);
	}

	@Override
	public <C> Span.Builder extract(C carrier, Getter<C> getter) {
		return Span.Builder.NOOP;
	}

	@Override
	public boolean supportsContext(Observation.Context context) {
		return context instanceof ReceiverContext;
	}

	@Override
	public void onScopeOpened(ReceiverContext<Object> context) {
		CURRENT.set(context.getGetter().get(context.getCarrier(), HEADER));
	}

	@Override
	public void onScopeClosed(ReceiverContext<Object> context) {
		CURRENT.remove();
	}

}
