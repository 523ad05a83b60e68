package dev.quartet.autoconfigure;

import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;

import dev.quartet.ConfigurationException;
import dev.quartet.internal.support.Text;
import org.jspecify.annotations.Nullable;
import org.quartz.impl.jdbcjobstore.Constants;
import org.quartz.impl.jdbcjobstore.NoSuchDelegateException;
import org.quartz.impl.jdbcjobstore.StdJDBCDelegate;
import org.quartz.simpl.SimpleClassLoadHelper;
import org.slf4j.helpers.NOPLogger;

import org.springframework.beans.BeanUtils;
import org.springframework.beans.BeansException;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.util.ClassUtils;

/**
 * Refuses an application's own trigger persistence delegates. Quartet's store does not
 * call them, so it could not read the triggers that they have written.
 */
final class TriggerDelegates {

	private static final String CLASS_KEY = "jobStore.driverDelegateClass";

	private static final String INIT_KEY = "jobStore.driverDelegateInitString";

	private static final Pattern LISTED = Pattern.compile("triggerPersistenceDelegateClasses=([^|]+)");

	private TriggerDelegates() {
	}

	/** Looks at both ways in which Quartz's properties can add a delegate. */
	static void refuse(String key, String text, @Nullable ClassLoader classLoader) {
		List<String> delegates = is(key, INIT_KEY)
				? LISTED.matcher(text).results().map((listed) -> listed.group(1)).toList()
				: is(key, CLASS_KEY) ? addedBy(text, classLoader) : List.of();
		if (!delegates.isEmpty()) {
			throw new ConfigurationException(
					"The Quartz property '" + Text.oneLine(key) + "' adds trigger persistence delegates, "
							+ "which Quartet does not support: " + Text.oneLine(String.join(", ", delegates)) + ".",
					"Remove the property and make their triggers Serializable; Quartet stores those as blobs. "
							+ "Unschedule the triggers that the delegates have stored, and schedule them again on Quartet.");
		}
	}

	private static boolean is(String key, String name) {
		return Spelling.relax(key.strip()).endsWith(Spelling.relax(name));
	}

	private static List<String> addedBy(String driverDelegate, @Nullable ClassLoader classLoader) {
		if (isQuartzs(driverDelegate)) {
			return List.of();
		}
		try {
			if (!(BeanUtils
				.instantiateClass(ClassUtils.forName(driverDelegate, classLoader)) instanceof StdJDBCDelegate driver)) {
				return List.of();
			}
			driver.initialize(NOPLogger.NOP_LOGGER, Constants.DEFAULT_TABLE_PREFIX, "", "", new SimpleClassLoadHelper(),
					false, null);
			List<?> delegates = (List<?>) new DirectFieldAccessor(driver)
				.getPropertyValue("triggerPersistenceDelegates");
			return Objects.requireNonNull(delegates)
				.stream()
				.map((delegate) -> delegate.getClass().getName())
				.filter((name) -> !isQuartzs(name))
				.toList();
		}
		catch (ClassNotFoundException | NoSuchDelegateException | BeansException ex) {
			// Stock Quartz could not have used it either, so it has stored nothing.
			return List.of();
		}
	}

	private static boolean isQuartzs(String className) {
		return className.startsWith("org.quartz.");
	}

}
