package dev.quartet.declaration;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

import dev.quartet.ConfigurationException;
import org.jspecify.annotations.Nullable;

import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.BeansException;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.EmbeddedValueResolver;
import org.springframework.util.ClassUtils;

/**
 * Finds annotated jobs among the beans, without creating any: a job's bean may itself
 * depend on the scheduler.
 */
public final class JobScanner {

	private final ConfigurableListableBeanFactory beans;

	private final JobSettings settings;

	private final Registry registry;

	private final UnaryOperator<String> placeholders;

	private final Map<String, Class<?>> scanned = new HashMap<>();

	private final Map<String, Candidate> known = new LinkedHashMap<>();

	public JobScanner(ConfigurableListableBeanFactory beans, JobSettings settings, Registry registry) {
		this.beans = beans;
		this.settings = settings;
		this.registry = registry;
		EmbeddedValueResolver resolver = new EmbeddedValueResolver(beans);
		this.placeholders = (text) -> Objects.requireNonNullElse(resolver.resolveStringValue(text), "");
	}

	/**
	 * Registers the jobs that earlier scans have not found. Once the singletons exist, a
	 * scan also sees the real classes behind factory methods that return an interface.
	 */
	public void scan(boolean singletonsExist) {
		Map<String, Candidate> found = new LinkedHashMap<>();
		for (String bean : beans.getBeanNamesForType(Object.class, true, false)) {
			Class<?> type = typeOf(bean, singletonsExist);
			if (type != null && !type.getName().startsWith("java.") && !ScopedProxyUtils.isScopedTarget(bean)
					&& scanned.put(bean, type) != type) {
				Candidate.in(bean, type, settings.clusterScheduled()).forEach((candidate) -> add(candidate, found));
			}
		}
		found.forEach((name, candidate) -> naming(candidate, () -> {
			AnnotatedJob job = AnnotatedJob.resolve(candidate, name, settings.overridesOf(name, known.keySet()),
					settings.defaults(), placeholders, beans);
			registry.add(job);
			return job;
		}));
	}

	/** Checks what can be known only once all beans exist. */
	public void verify() {
		settings.overrides().keySet().forEach((name) -> JobSettings.resolve("quartet.jobs", name, known.keySet()));
		for (Candidate candidate : known.values()) {
			Method method = candidate.method();
			if (method != null && beans.isSingleton(candidate.beanName())) {
				Object bean = beans.getBean(candidate.beanName());
				naming(candidate, () -> {
					Signatures.checkReachable(method, bean);
					return bean;
				});
			}
		}
	}

	/**
	 * Refuses a method that Spring's scheduler has given up and that no scan has found.
	 */
	public void requireJob(Class<?> type, Method method) {
		boolean found = known.values()
			.stream()
			.anyMatch((job) -> job.type().isAssignableFrom(type) && isSameMethod(job.method(), method));
		if (!found) {
			throw new ConfigurationException(
					"The @Scheduled method " + type.getName() + "." + method.getName()
							+ "() can't move to the cluster, because no bean is declared with that class.",
					"Let its @Bean method or FactoryBean declare the class itself, or keep the method on each node with @RunsLocally and no @QuartzJob.");
		}
	}

	private void add(Candidate candidate, Map<String, Candidate> found) {
		if (known.values().stream().anyMatch((other) -> isSameJob(other, candidate))) {
			return;
		}
		String name = naming(candidate, () -> candidate.name(placeholders));
		Candidate other = known.putIfAbsent(name, candidate);
		if (other != null) {
			throw new ConfigurationException(
					other.source() + " and " + candidate.source() + " are both named '" + name + "'.",
					"Give each job a name of its own with @QuartzJob(name = ...).");
		}
		found.put(name, candidate);
	}

	private @Nullable Class<?> typeOf(String bean, boolean singletonsExist) {
		Class<?> type = (singletonsExist && beans.containsSingleton(bean))
				? AutoProxyUtils.determineTargetClass(beans, bean) : beans.getType(bean, false);
		// An interface or a JDK proxy would give the job another default name than its
		// class.
		boolean vague = type == null || Proxy.isProxyClass(type)
				|| (!singletonsExist && Modifier.isAbstract(type.getModifiers()));
		return (type == null || vague) ? null : ClassUtils.getUserClass(type);
	}

	private static boolean isSameJob(Candidate one, Candidate other) {
		return one.beanName().equals(other.beanName()) && isSameMethod(one.method(), other.method());
	}

	private static boolean isSameMethod(@Nullable Method first, @Nullable Method second) {
		return (first == null || second == null) ? Objects.equals(first, second)
				: first.getName().equals(second.getName())
						&& Arrays.equals(first.getParameterTypes(), second.getParameterTypes());
	}

	private static <T> T naming(Candidate candidate, Supplier<T> step) {
		try {
			return step.get();
		}
		catch (IllegalArgumentException | IllegalStateException | BeansException ex) {
			String hint = (candidate.annotation() == null) ? " To keep the method on each node, mark it @RunsLocally."
					: "";
			throw new ConfigurationException("The job " + candidate.source() + " can't work: " + ex.getMessage(),
					"Correct its declaration, or its settings under quartet.jobs and quartet.defaults." + hint, ex);
		}
	}

}
