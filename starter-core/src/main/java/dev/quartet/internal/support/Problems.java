package dev.quartet.internal.support;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

import dev.quartet.ConfigurationException;
import org.jspecify.annotations.Nullable;

/**
 * Collects bad settings and declarations, so that one failed start shows them all.
 */
public final class Problems {

	private final Map<String, ConfigurationException> byText = new LinkedHashMap<>();

	private boolean finished;

	public void add(String problem, String fix) {
		add(new ConfigurationException(problem, fix));
	}

	/** Records a problem once. After {@link #finish} it is thrown instead. */
	public synchronized void add(ConfigurationException problem) {
		if (finished) {
			throw problem;
		}
		byText.putIfAbsent(problem.problem(), problem);
	}

	/** Runs a step, and records the {@link ConfigurationException} that ends it. */
	public void check(Runnable step) {
		attempt(() -> {
			step.run();
			return true;
		});
	}

	/** Returns the step's result, or null if it ended in a problem. */
	public <T> @Nullable T attempt(Supplier<T> step) {
		try {
			return step.get();
		}
		catch (RuntimeException ex) {
			// Spring wraps what the creation of a bean throws.
			for (Throwable cause = ex; cause != null; cause = cause.getCause()) {
				if (cause instanceof ConfigurationException problem) {
					add(problem);
					return null;
				}
			}
			throw ex;
		}
	}

	public synchronized boolean isEmpty() {
		return byText.isEmpty();
	}

	public synchronized void throwIfAny() {
		List<ConfigurationException> all = List.copyOf(byText.values());
		if (!all.isEmpty()) {
			throw (all.size() == 1) ? all.get(0) : new SeveralProblemsException(all);
		}
	}

	/** Throws what has been recorded, and ends the collecting. */
	public synchronized void finish() {
		throwIfAny();
		finished = true;
	}

	/** Its problems and its fixes are lists with the same numbers. */
	public static final class SeveralProblemsException extends ConfigurationException {

		private static final long serialVersionUID = 1L;

		private final String message;

		private SeveralProblemsException(List<ConfigurationException> all) {
			super(numbered(all, ConfigurationException::problem), numbered(all, ConfigurationException::fix));
			this.message = "Quartet found " + all.size() + " problems:\n"
					+ numbered(all, (one) -> one.problem() + "\n   Fix: " + one.fix());
			all.forEach(this::addSuppressed);
		}

		@Override
		public String getMessage() {
			return message;
		}

		private static String numbered(List<ConfigurationException> all,
				Function<ConfigurationException, String> text) {
			return IntStream.range(0, all.size())
				.mapToObj((i) -> (i + 1) + ". " + text.apply(all.get(i)))
				.collect(Collectors.joining("\n"));
		}

	}

}
