package dev.quartet.autoconfigure;

import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.Stream;

import dev.quartet.ContextPropagator;
import dev.quartet.internal.execution.RunHooks;
import org.jspecify.annotations.Nullable;

import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.core.task.TaskDecorator;
import org.springframework.core.task.support.CompositeTaskDecorator;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.util.ErrorHandler;

/**
 * Finds the beans that take part in runs. It asks for them late, because they may depend
 * on the scheduler.
 */
final class ApplicationRunHooks implements RunHooks, SmartInitializingSingleton {

	private final Supplier<List<TaskDecorator>> decorators;

	private final Supplier<List<ContextPropagator>> propagators;

	private final BeanFactory beans;

	private final Map<Method, SchedulerHooks> byMethod = new ConcurrentHashMap<>();

	ApplicationRunHooks(ObjectProvider<TaskDecorator> decorators, ObjectProvider<ContextPropagator> propagators,
			BeanFactory beans) {
		this.decorators = once(decorators);
		this.propagators = once(propagators);
		this.beans = beans;
	}

	/** A bean that can't be created stops start-up, rather than each run. */
	@Override
	public void afterSingletonsInstantiated() {
		decorators();
		propagators();
	}

	@Override
	public List<TaskDecorator> decorators() {
		return decorators.get();
	}

	@Override
	public List<ContextPropagator> propagators() {
		return propagators.get();
	}

	@Override
	public SchedulerHooks of(Method method) throws InterruptedException {
		SchedulerHooks hooks = byMethod.get(method);
		if (hooks == null) {
			TaskScheduler scheduler = ScheduledMethodsPostProcessor.schedulerOf(beans, method);
			hooks = (scheduler != null) ? hooksOf(scheduler) : SchedulerHooks.NONE;
			byMethod.put(method, hooks);
		}
		return hooks;
	}

	private SchedulerHooks hooksOf(TaskScheduler scheduler) {
		Object target = Objects.requireNonNullElse(AopProxyUtils.getSingletonTarget(scheduler), scheduler);
		// Boot gives its scheduler the decorator beans, which wrap every run already.
		List<TaskDecorator> own = flatten(field(target, "taskDecorator")).filter(
				(decorator) -> decorators().stream().flatMap(ApplicationRunHooks::flatten).noneMatch(decorator::equals))
			.toList();
		return new SchedulerHooks(own,
				(field(target, "errorHandler") instanceof ErrorHandler handler) ? handler : null);
	}

	private static Stream<TaskDecorator> flatten(@Nullable Object decorator) {
		if (decorator instanceof CompositeTaskDecorator
				&& field(decorator, "taskDecorators") instanceof List<?> parts) {
			return parts.stream().flatMap(ApplicationRunHooks::flatten);
		}
		return (decorator instanceof TaskDecorator single) ? Stream.of(single) : Stream.empty();
	}

	/** Spring's schedulers have setters for these, and no getters. */
	private static @Nullable Object field(Object target, String name) {
		DirectFieldAccessor fields = new DirectFieldAccessor(target);
		return fields.isReadableProperty(name) ? fields.getPropertyValue(name) : null;
	}

	/** Takes no lock, since a worker may ask while the context is creating beans. */
	private static <T> Supplier<List<T>> once(ObjectProvider<T> provider) {
		AtomicReference<@Nullable List<T>> found = new AtomicReference<>();
		return () -> {
			List<T> all = found.get();
			if (all == null) {
				all = provider.orderedStream().toList();
				found.set(all);
			}
			return all;
		};
	}

}
