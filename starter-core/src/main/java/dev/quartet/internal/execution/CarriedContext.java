package dev.quartet.internal.execution;

import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

import dev.quartet.ContextPropagator;
import dev.quartet.internal.run.RunData;
import dev.quartet.internal.support.Text;
import dev.quartet.internal.support.UserCode;
import org.jspecify.annotations.Nullable;
import org.quartz.JobDataMap;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.json.JsonMapper;

/**
 * Stores what the propagators capture in a run's data, as one JSON object, and puts it
 * back on the run's thread.
 */
public final class CarriedContext {

	private static final int MAX_LENGTH = 65_536;

	private static final TypeReference<Map<String, String>> TYPE = new TypeReference<>() {
	};

	private CarriedContext() {
	}

	public static void capture(List<ContextPropagator> propagators, JobDataMap data) {
		Map<String, String> all = new HashMap<>();
		for (ContextPropagator propagator : propagators) {
			Map<String, @Nullable String> own = new HashMap<>();
			propagator.capture(own);
			own.forEach((name, value) -> {
				if (value != null && !value.equals(all.computeIfAbsent(name, (absent) -> value))) {
					throw new IllegalStateException("Two ContextPropagator beans captured '" + Text.oneLine(name)
							+ "' with different values; give the entry of " + propagator.getClass().getName()
							+ " another name");
				}
			});
		}
		if (!all.isEmpty()) {
			// By way of bytes, which escapes half of a surrogate pair.
			String json = new String(JsonMapper.shared().writeValueAsBytes(all), StandardCharsets.UTF_8);
			if (json.length() > MAX_LENGTH) {
				throw new IllegalArgumentException("The context that ContextPropagator beans captured is over "
						+ MAX_LENGTH + " characters as JSON; capture ids in place of data");
			}
			data.put(RunData.CONTEXT, json);
		}
	}

	static Map<String, String> read(JobDataMap data) {
		return (data.get(RunData.CONTEXT) instanceof String json)
				? Collections.unmodifiableMap(JsonMapper.shared().readValue(json, TYPE)) : Map.of();
	}

	/** Runs the task with the context on the thread, unless a propagator throws. */
	static void runWith(List<ContextPropagator> propagators, Map<String, String> context, Runnable task) {
		if (propagators.isEmpty()) {
			task.run();
			return;
		}
		AutoCloseable scope = propagators.get(0).restore(context);
		try {
			runWith(propagators.subList(1, propagators.size()), context, task);
		}
		finally {
			UserCode.call("A ContextPropagator could not remove its context", () -> scope.close());
		}
	}

}
