package dev.quartet.autoconfigure;

import java.lang.reflect.Method;

import dev.quartet.declaration.ScheduledMethods;

import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.BeanDefinitionRegistryPostProcessor;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.annotation.ScheduledAnnotationBeanPostProcessor;
import org.springframework.scheduling.config.TaskManagementConfigUtils;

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

	private static final class LocalOnly extends ScheduledAnnotationBeanPostProcessor {

		private final boolean clusterAll;

		private final boolean oneShot;

		LocalOnly(boolean clusterAll, boolean oneShot) {
			this.clusterAll = clusterAll;
			this.oneShot = oneShot;
		}

		@Override
		protected void processScheduled(Scheduled scheduled, Method method, Object bean) {
			if (!oneShot
					&& !ScheduledMethods.isClustered(AopProxyUtils.ultimateTargetClass(bean), method, clusterAll)) {
				super.processScheduled(scheduled, method, bean);
			}
		}

	}

}
