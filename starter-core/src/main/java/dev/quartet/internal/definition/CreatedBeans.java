package dev.quartet.internal.definition;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;

import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.util.ClassUtils;

/**
 * Records the class of every bean that is created, to find jobs that the scans miss.
 */
public final class CreatedBeans implements BeanPostProcessor {

	private final Map<Class<?>, String> firstBeans = new ConcurrentHashMap<>();

	private volatile BiConsumer<Class<?>, String> listener = (type, bean) -> {
	};

	@Override
	public Object postProcessAfterInitialization(Object bean, String name) {
		Class<?> type = ClassUtils.getUserClass(AopProxyUtils.ultimateTargetClass(bean));
		if (!firstBeans.containsKey(type) && firstBeans.putIfAbsent(type, name) == null) {
			listener.accept(type, name);
		}
		return bean;
	}

	void forEachSoFar(BiConsumer<Class<?>, String> action) {
		firstBeans.forEach(action);
	}

	void forEachLater(BiConsumer<Class<?>, String> action) {
		listener = action;
	}

}
