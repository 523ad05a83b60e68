package dev.quartet.autoconfigure;

import java.util.List;
import java.util.Map;
import java.util.stream.StreamSupport;

import dev.quartet.ConfigurationException;
import dev.quartet.support.Text;

import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.PropertySourcesPlaceholdersResolver;
import org.springframework.boot.context.properties.bind.handler.NoUnboundElementsBindHandler;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.boot.context.properties.source.UnboundElementsSourceFilter;
import org.springframework.core.env.Environment;

/**
 * Binding ignores a misspelt key, which here would leave a job on its old schedule or the
 * scheduler in the wrong database.
 */
final class UnknownKeys {

	private static final ConfigurationPropertyName ROOT = ConfigurationPropertyName.of("quartet");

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
		files.forEach(UnknownKeys::refuseMisspeltSections);
		Binder binder = new Binder(files, new PropertySourcesPlaceholdersResolver(environment));
		SECTIONS.forEach((name, type) -> binder.bind("quartet." + name, type,
				new NoUnboundElementsBindHandler(BindHandler.DEFAULT)));
	}

	/** Other modules have sections too, so only near misses are refused. */
	private static void refuseMisspeltSections(ConfigurationPropertySource source) {
		if (!(source instanceof IterableConfigurationPropertySource names)) {
			return;
		}
		for (ConfigurationPropertyName name : names.filter(ROOT::isAncestorOf)) {
			String written = name.getElement(1, ConfigurationPropertyName.Form.UNIFORM);
			for (String section : SECTIONS.keySet()) {
				if (Text.editDistance(section, written) == 1) {
					throw new ConfigurationException("Quartet has no property '" + Text.oneLine(name) + "'.",
							"Did you mean 'quartet." + section + "'?");
				}
			}
		}
	}

}
