package dev.quartet.internal.execution;

import java.lang.reflect.Method;
import java.util.List;

import dev.quartet.ContextPropagator;
import org.jspecify.annotations.Nullable;

import org.springframework.core.task.TaskDecorator;
import org.springframework.util.ErrorHandler;

/**
 * The application's beans that take part in runs.
 */
public interface RunHooks {

	RunHooks NONE = new RunHooks() {
	};

	/** Returns the decorators of every run. A later one wraps the earlier ones. */
	default List<TaskDecorator> decorators() {
		return List.of();
	}

	default List<ContextPropagator> propagators() {
		return List.of();
	}

	/** Returns what Spring's scheduler would have added to a job's method. */
	default SchedulerHooks of(Method method) throws InterruptedException {
		return SchedulerHooks.NONE;
	}

	/**
	 * The settings of the task scheduler that a {@code @Scheduled} method was taken from.
	 *
	 * @param decorators those that are not among the decorators of every run
	 * @param errorHandler is told what the method throws
	 */
	record SchedulerHooks(List<TaskDecorator> decorators, @Nullable ErrorHandler errorHandler) {

		public static final SchedulerHooks NONE = new SchedulerHooks(List.of(), null);

	}

}
