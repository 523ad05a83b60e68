package dev.quartet.autoconfigure;

import java.beans.PropertyDescriptor;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

import dev.quartet.ConfigurationException;
import dev.quartet.internal.support.Problems;
import dev.quartet.internal.support.Text;
import org.quartz.JobListener;
import org.quartz.TriggerListener;
import org.quartz.spi.SchedulerPlugin;
import org.quartz.utils.PropertiesParser;

import org.springframework.beans.BeanUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/**
 * Checks the plugins and listeners that properties name. Quartz would stop at the first
 * mistake, and only after the tables have been migrated.
 */
final class QuartzComponents {

	private static final List<Map.Entry<String, Class<?>>> KINDS = List.of(Map.entry("plugin", SchedulerPlugin.class),
			Map.entry("jobListener", JobListener.class), Map.entry("triggerListener", TriggerListener.class));

	private QuartzComponents() {
	}

	static void check(Properties properties, ClassLoader classLoader, Problems problems) {
		PropertiesParser parser = new PropertiesParser(properties);
		for (Map.Entry<String, Class<?>> kind : KINDS) {
			String group = QuartzKeys.PREFIX + kind.getKey();
			for (String name : parser.getPropertyGroups(group)) {
				String key = Text.oneLine(group + "." + name);
				Properties settings = parser.getPropertyGroup(group + "." + name, true);
				problems.check(
						() -> checkSetters(key, load(key, settings, kind.getValue(), classLoader), settings, problems));
			}
		}
	}

	private static Class<?> load(String key, Properties settings, Class<?> kind, ClassLoader classLoader) {
		String name = settings.getProperty("class", "");
		String fix = "Set " + key + ".class to a " + kind.getName() + " on the class path.";
		if (name.isEmpty()) {
			throw new ConfigurationException(key + " names no class.", fix);
		}
		try {
			return ClassUtils.forName(name, classLoader).asSubclass(kind);
		}
		catch (ClassNotFoundException | LinkageError | ClassCastException ex) {
			throw new ConfigurationException(key + ".class is '" + Text.oneLine(name)
					+ "', but that can't be loaded as a " + kind.getSimpleName() + ".", fix, ex);
		}
	}

	private static void checkSetters(String key, Class<?> type, Properties settings, Problems problems) {
		Set<String> writable = Arrays.stream(BeanUtils.getPropertyDescriptors(type))
			.filter((property) -> property.getWriteMethod() != null)
			.map(PropertyDescriptor::getName)
			.collect(Collectors.toCollection(TreeSet::new));
		for (String setting : settings.stringPropertyNames()) {
			if (!setting.equals("class") && writable.stream()
				.noneMatch((name) -> StringUtils.capitalize(name).equals(StringUtils.capitalize(setting)))) {
				problems.add(key + "." + Text.oneLine(setting) + " is no property of " + type.getName() + ".",
						writable.isEmpty() ? "Remove it." : "Use one of: " + String.join(", ", writable));
			}
		}
	}

}
