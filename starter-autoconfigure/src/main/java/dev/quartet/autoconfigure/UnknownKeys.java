package dev.quartet.autoconfigure;

import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.StreamSupport;

import dev.quartet.ConfigurationException;
import dev.quartet.support.Text;

import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.PropertySourcesPlaceholdersResolver;
import org.springframework.boot.context.properties.bind.handler.NoUnboundElementsBindHandler;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.boot.context.properties.source.UnboundElementsSourceFilter;
import org.springframework.core.env.Environment;
import org.springframework.util.ObjectUtils;

/**
 * Binding ignores a misspelt key, which here would leave a job on its old schedule or the
 * scheduler in the wrong database.
 */
final class UnknownKeys {

	private static final ConfigurationPropertyName ROOT = ConfigurationPropertyName.of("quartet");

	private static final ConfigurationPropertyName RUN = ConfigurationPropertyName.of("quartet.run");

	/** An easy slip, next to {@code spring.quartz}. */
	private static final ConfigurationPropertyName UNDER_SPRING = ConfigurationPropertyName.of("spring.quartet");

	/** This and the next are checked where they are bound. */
	private static final ConfigurationPropertyName JOBS = ConfigurationPropertyName.of("quartet.jobs");

	private static final ConfigurationPropertyName HIKARI = ConfigurationPropertyName.of("quartet.datasource.hikari");

	private static final Map<String, Bindable<?>> SECTIONS = Map.of("jobs",
			Bindable.mapOf(String.class, QuartetProperties.Job.class), "defaults",
			Bindable.of(QuartetProperties.Defaults.class), "scheduled", Bindable.of(QuartetProperties.Scheduled.class),
			"node", Bindable.of(QuartetProperties.Node.class), "cluster", Bindable.of(QuartetProperties.Cluster.class),
			"history", Bindable.of(QuartetProperties.History.class), "datasource",
			Bindable.of(QuartetProperties.Datasource.class));

	private UnknownKeys() {
	}

	static void refuse(Environment environment) {
		// Environment variables are left out: Kubernetes makes QUARTET_* ones for a
		// service of that name.
		List<ConfigurationPropertySource> files = StreamSupport
			.stream(ConfigurationPropertySources.get(environment).spliterator(), false)
			.filter(new UnboundElementsSourceFilter()::apply)
			.map((source) -> source.filter((name) -> !HIKARI.isAncestorOf(name) && !JOBS.isAncestorOf(name)))
			.toList();
		for (ConfigurationPropertySource file : files) {
			if (file instanceof IterableConfigurationPropertySource names) {
				names.filter(UNDER_SPRING::isAncestorOf).forEach(UnknownKeys::refuseUnderSpring);
				names.filter(ROOT::isAncestorOf).forEach((name) -> refuseOutsideSections(name, names));
			}
		}
		Binder binder = new Binder(files, new PropertySourcesPlaceholdersResolver(environment));
		SECTIONS.forEach((name, type) -> binder.bind("quartet." + name, type,
				new NoUnboundElementsBindHandler(BindHandler.DEFAULT)));
	}

	private static void refuseUnderSpring(ConfigurationPropertyName name) {
		throw unknown(name, "Quartet's own properties start with 'quartet', and Boot's with 'spring.quartz'.");
	}

	/** Other modules have sections too, so of those only near misses are refused. */
	private static void refuseOutsideSections(ConfigurationPropertyName name, ConfigurationPropertySource source) {
		String written = name.getElement(1, ConfigurationPropertyName.Form.UNIFORM);
		for (String section : SECTIONS.keySet()) {
			if (Text.editDistance(section, written) == 1) {
				throw unknown(name, "Did you mean 'quartet." + section + "'?");
			}
		}
		// A section whose lines are all commented out arrives as an empty value.
		ConfigurationProperty property = source.getConfigurationProperty(name);
		if (ROOT.isParentOf(name) && !RUN.equals(name) && property != null
				&& !ObjectUtils.isEmpty(property.getValue())) {
			throw unknown(name,
					written.equals("enabled") ? "Set quartet.node.runs-jobs=false for a node that runs no jobs."
							: "Put it under spring.quartz, or under one of: quartet."
									+ String.join(", quartet.", new TreeSet<>(SECTIONS.keySet())));
		}
	}

	private static ConfigurationException unknown(ConfigurationPropertyName name, String fix) {
		return new ConfigurationException("Quartet has no property '" + Text.oneLine(name) + "'.", fix);
	}

}
