package dev.quartet.autoconfigure;

import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;

import dev.quartet.declaration.ScheduledMethods;

import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.BeanDefinitionRegistryPostProcessor;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.annotation.ScheduledAnnotationBeanPostProcessor;
import org.springframework.scheduling.config.TaskManagementConfigUtils;
import org.springframework.util.ClassUtils;

/**
 * Keeps Spring's own scheduler from running the {@code @Scheduled} methods that Quartet
 * has taken over. All others go through Spring's processing unchanged.
 */
final class ScheduledMethodsPostProcessor implements BeanDefinitionRegistryPostProcessor {

	private static final String PROCESSOR = TaskManagementConfigUtils.SCHEDULED_ANNOTATION_PROCESSOR_BEAN_NAME;

	private final Environment environment;

	ScheduledMethodsPostProcessor(Environment environment) {
		this.environment = environment;
	}

	@Override
	public void postProcessBeanDefinitionRegistry(BeanDefinitionRegistry registry) {
		if (!registry.containsBeanDefinition(PROCESSOR)) {
			return;
		}
		boolean clusterAll = Binder.get(environment)
			.bind("quartet.scheduled.clustered", Boolean.class)
			.orElseGet(() -> false);
		RootBeanDefinition definition = new RootBeanDefinition(LocalOnly.class,
				() -> new LocalOnly(clusterAll, OneShot.isRequested(environment)));
		definition.setRole(BeanDefinition.ROLE_INFRASTRUCTURE);
		registry.removeBeanDefinition(PROCESSOR);
		registry.registerBeanDefinition(PROCESSOR, definition);
	}

	/** Shows the check every method that was kept from Spring, and every later one. */
	static void checkTakenMethods(BeanFactory beans, BiConsumer<Class<?>, Method> check) {
		beans.getBeanProvider(LocalOnly.class).ifAvailable((processor) -> processor.checkWith(check));
	}

	private static final class LocalOnly extends ScheduledAnnotationBeanPostProcessor {

		private final boolean clusterAll;

		private final boolean oneShot;

		private final List<Map.Entry<Class<?>, Method>> early = new CopyOnWriteArrayList<>();

		private volatile BiConsumer<Class<?>, Method> check = (type, method) -> early.add(Map.entry(type, method));

		LocalOnly(boolean clusterAll, boolean oneShot) {
			this.clusterAll = clusterAll;
			this.oneShot = oneShot;
		}

		void checkWith(BiConsumer<Class<?>, Method> check) {
			this.check = check;
			early.forEach((taken) -> check.accept(taken.getKey(), taken.getValue()));
		}

		@Override
		protected void processScheduled(Scheduled scheduled, Method method, Object bean) {
			Class<?> type = AopProxyUtils.ultimateTargetClass(bean);
			if (ScheduledMethods.isClustered(type, method, clusterAll)) {
				check.accept(ClassUtils.getUserClass(type), method);
			}
			else if (!oneShot) {
				super.processScheduled(scheduled, method, bean);
			}
		}

	}

}
