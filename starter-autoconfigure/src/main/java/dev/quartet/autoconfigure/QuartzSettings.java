package dev.quartet.autoconfigure;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import java.util.UUID;

import dev.quartet.ConfigurationException;
import dev.quartet.support.Text;
import org.jspecify.annotations.Nullable;
import org.quartz.SchedulerException;
import org.quartz.impl.StdSchedulerFactory;
import org.quartz.simpl.SystemPropertyInstanceIdGenerator;
import org.quartz.spi.InstanceIdGenerator;

import org.springframework.beans.BeanUtils;
import org.springframework.boot.context.properties.bind.BindResult;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.convert.ApplicationConversionService;
import org.springframework.boot.quartz.autoconfigure.JobStoreType;
import org.springframework.core.convert.ConversionException;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/**
 * The values of the {@code org.quartz.*} properties, checked.
 */
final class QuartzSettings {

	private static final Set<String> JDBC_STORES = Set.of("JobStoreTX", "JobStoreCMT", "LocalDataSourceJobStore");

	private static final Set<String> THREAD_POOLS = Set.of("SimpleThreadPool", "LocalTaskExecutorThreadPool",
			"SimpleThreadPoolTaskExecutor");

	private static final int MAX_ID_LENGTH = 180;

	private final Map<String, String> values = new HashMap<>();

	QuartzSettings(Map<?, ?> properties) {
		properties.forEach((key, value) -> values.put(QuartzKeys.canonical(key.toString()), value.toString().strip()));
		// A key without a value, as from "${X:}", is not set. Only a prefix can be empty.
		values.entrySet()
			.removeIf((entry) -> entry.getValue().isEmpty() && !entry.getKey().equals("jobStore.tablePrefix")
					&& !QuartzKeys.isPassed(entry.getKey()));
		for (String key : List.of("scheduler.wrapJobExecutionInUserTransaction", "scheduler.rmi.proxy",
				"scheduler.jmx.proxy")) {
			if (flag(key)) {
				throw refusal(key, "Quartet does not support that.", "Remove the property.");
			}
		}
		String pool = values.get("threadPool.class");
		if (pool != null && !THREAD_POOLS.contains(StringUtils.unqualify(pool))) {
			throw refusal("threadPool.class", "Quartet has its own thread pool.",
					"Remove the property. To supply threads, call setTaskExecutor in a SchedulerFactoryBeanCustomizer.");
		}
	}

	/** Reads the settings before any bean exists. */
	static QuartzSettings of(Environment environment) {
		return new QuartzSettings(Binder.get(environment)
			.bind("spring.quartz.properties", Bindable.mapOf(String.class, String.class))
			.orElseGet(Map::of));
	}

	/** Unlike Boot, Quartet takes the database unless it is told otherwise. */
	boolean isInMemory(Environment environment) {
		BindResult<JobStoreType> type = Binder.get(environment)
			.bind("spring.quartz.job-store-type", JobStoreType.class);
		String store = values.get("jobStore.class");
		if (store == null) {
			return type.orElse(JobStoreType.JDBC) == JobStoreType.MEMORY;
		}
		boolean memory = StringUtils.unqualify(store).equals("RAMJobStore");
		if (!memory && !JDBC_STORES.contains(StringUtils.unqualify(store))) {
			throw refusal("jobStore.class", "Quartet has its own job store.", "Remove the property.");
		}
		if (type.isBound() && memory != (type.get() == JobStoreType.MEMORY)) {
			throw refusal("jobStore.class", "spring.quartz.job-store-type says otherwise.", "Remove one of the two.");
		}
		return memory;
	}

	@Nullable String text(String key) {
		return values.get(key);
	}

	boolean flag(String key) {
		return Boolean.TRUE.equals(convert(key, Boolean.class, "Use true or false."));
	}

	int number(String key, int fallback, int max) {
		String fix = "Use a whole number from 1 to " + max + ".";
		int number = Objects.requireNonNullElse(convert(key, Integer.class, fix), fallback);
		if (number < 1 || number > max) {
			throw refusal(key, "that is out of range.", fix);
		}
		return number;
	}

	/** Quartz takes milliseconds; a unit may be given as well. */
	@Nullable Duration duration(String key) {
		String fix = "Use a positive number of milliseconds, or a duration such as 5s.";
		Duration duration = convert(key, Duration.class, fix);
		if (duration != null && duration.toMillis() < 1) {
			throw refusal(key, "that is too short.", fix);
		}
		return duration;
	}

	/** Returns the properties that Quartz's own factory reads. */
	Properties passed() {
		Properties passed = new Properties();
		values.forEach((key, value) -> {
			if (QuartzKeys.isPassed(key)) {
				passed.setProperty(QuartzKeys.PREFIX + key, value);
			}
		});
		return passed;
	}

	/** Returns the configured instance id, or else one that is unique to this process. */
	String instanceId(ClassLoader classLoader) throws SchedulerException {
		String id = values.getOrDefault("scheduler.instanceId", "");
		String generator = values.get("scheduler.instanceIdGenerator.class");
		if (id.equalsIgnoreCase(StdSchedulerFactory.SYSTEM_PROPERTY_AS_INSTANCE_ID)) {
			id = new SystemPropertyInstanceIdGenerator().generateInstanceId();
		}
		else if (id.equalsIgnoreCase(StdSchedulerFactory.AUTO_GENERATE_INSTANCE_ID) && generator != null) {
			id = BeanUtils
				.instantiateClass(ClassUtils.resolveClassName(generator, classLoader), InstanceIdGenerator.class)
				.generateInstanceId();
		}
		else if (id.isEmpty() || id.equalsIgnoreCase(StdSchedulerFactory.AUTO_GENERATE_INSTANCE_ID)
				|| id.equalsIgnoreCase(StdSchedulerFactory.DEFAULT_INSTANCE_ID)) {
			// Containers have their name in HOSTNAME. Asking DNS can take seconds, or
			// fail.
			String host = Objects.requireNonNullElse(System.getenv("HOSTNAME"), "node");
			id = Text.storable(host, 100) + "-" + ProcessHandle.current().pid() + "-" + randomSuffix();
		}
		String misfit = Text.misfit("the id", id, MAX_ID_LENGTH);
		if (misfit != null) {
			throw refusal("scheduler.instanceId", misfit, "Use a shorter one.");
		}
		return id;
	}

	static String randomSuffix() {
		return UUID.randomUUID().toString().substring(0, 8);
	}

	private <T> @Nullable T convert(String key, Class<T> type, String fix) {
		try {
			return ApplicationConversionService.getSharedInstance().convert(values.get(key), type);
		}
		catch (ConversionException ex) {
			throw refusal(key, "that can't be read.", fix);
		}
	}

	private ConfigurationException refusal(String key, String reason, String fix) {
		return new ConfigurationException(
				QuartzKeys.PREFIX + key + " is '" + Text.oneLine(values.get(key)) + "', but " + reason, fix);
	}

}
