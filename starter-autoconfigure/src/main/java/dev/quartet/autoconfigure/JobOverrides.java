package dev.quartet.autoconfigure;

import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import dev.quartet.ConfigurationException;
import dev.quartet.internal.definition.JobOptions;
import dev.quartet.internal.support.Problems;
import dev.quartet.internal.support.Text;
import org.jspecify.annotations.Nullable;

import org.springframework.boot.context.properties.bind.BindContext;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;
import org.springframework.core.env.Environment;

/**
 * Reads {@code quartet.jobs.<name>.<setting>}. Boot's binding would end a name at its
 * first dot, which default names and environment variables both have.
 */
final class JobOverrides {

	private static final String PREFIX = "quartet.jobs";

	/** Longer ones first, because "max-backoff" ends in another setting. */
	private static final List<String> SETTINGS = Spelling.keysOf(JobOptions.class)
		.stream()
		.sorted(Comparator.comparing(String::length).reversed())
		.toList();

	private JobOverrides() {
	}

	/** Returns the settings by job name as it was written, strongest source first. */
	static Map<String, JobOptions> bind(Environment environment, Problems problems) {
		Map<String, Map<String, String>> byJob = new LinkedHashMap<>();
		SettingsBindHandler.binder(environment, problems)
			.bind(PREFIX, Bindable.mapOf(String.class, String.class))
			.orElseGet(Map::of)
			.forEach((key, value) -> problems.check(() -> add(key, value, byJob)));
		Map<String, JobOptions> overrides = new LinkedHashMap<>();
		byJob.forEach((job, settings) -> overrides.put(job, convert(job, settings, problems)));
		return overrides;
	}

	private static void add(String key, String value, Map<String, Map<String, String>> byJob) {
		for (String setting : SETTINGS) {
			Matcher match = Pattern.compile("(?i)\\[?(.+?)]?\\." + setting.replace("-", "[-_.]?")).matcher(key);
			if (match.matches()) {
				byJob.computeIfAbsent(match.group(1), (job) -> new HashMap<>()).putIfAbsent(setting, value.strip());
				return;
			}
		}

		// A job whose lines are all commented out arrives as an empty value.
		if (!value.isEmpty()) {
			throw new ConfigurationException(PREFIX + "." + Text.oneLine(key) + " is no setting of a job.",
					"Follow the job's name with one of: " + String.join(", ", new TreeSet<>(SETTINGS)));
		}
	}

	private static JobOptions convert(String job, Map<String, String> settings, Problems problems) {
		BindHandler recorder = new BindHandler() {

			@Override
			public @Nullable Object onFailure(ConfigurationPropertyName name, Bindable<?> target, BindContext context,
					Exception error) {
				problems.add(SettingsBindHandler.badValue(PREFIX + "." + job + "." + name,
						settings.get(name.toString()), target, error));
				return null;
			}

		};
		return new Binder(new MapConfigurationPropertySource(settings)).bindOrCreate("", Bindable.of(JobOptions.class),
				recorder);
	}

}
