package dev.quartet.autoconfigure;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.quartz.CronTrigger;
import org.quartz.Scheduler;
import org.quartz.TriggerKey;

import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Kubernetes gives each pod variables for every Service of its namespace.
 */
class KubernetesServiceTests {

	private static final List<String> SERVICES = List.of("quartet", "quartet-jobs", "quartet-run", "quartet-node",
			"quartet-cluster", "quartet-history", "quartet-defaults", "quartet-scheduled", "quartet-datasource",
			"quartet-datasource-hikari", "quartet-jobs-echo", "quartet-jobs-api", "quartet-jobs-2",
			"quartet-cluster-grace", "spring-quartz", "spring-quartz-properties");

	@RegisterExtension
	final TestApps apps = new TestApps();

	private final Map<String, Object> variables = new HashMap<>();

	@Test
	void variablesOfServicesAreNoSettings() throws Exception {
		SERVICES.forEach(this::addService);
		variables.put("QUARTET_JOBS_ECHO_CRON", "0 0 1 1 JUL ?");
		var app = inPod().start();
		assertThat(Echo.runIn(app)).isNotNull();
		CronTrigger trigger = (CronTrigger) app.getBean(Scheduler.class)
			.getTrigger(new TriggerKey("echo", "QUARTET_SCHEDULES"));
		assertThat(trigger.getCronExpression()).isEqualTo("0 0 1 1 JUL ?");
		assertThat(app.getEnvironment().getProperty("QUARTET_JOBS_SERVICE_PORT")).isEqualTo("8080");
	}

	@Test
	void misspeltVariableBesideThemIsStillRefused() {
		addService("quartet-jobs");
		variables.put("QUARTET_JOBS_ECHO_CORN", "@daily");
		variables.put("QUARTET_JOBS_ECHO_PORT", "8080");
		assertThat(inPod().refusal().problem()).contains("echo.corn", "echo.port").hasLineCount(2);
	}

	private TestApps.App inPod() {
		String name = StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME;
		return apps.app(Echo.class)
			.customized((builder) -> builder.initializers((context) -> context.getEnvironment()
				.getPropertySources()
				.replace(name, new SystemEnvironmentPropertySource(name, variables))));
	}

	/** One port is named like a setting of a job. */
	private void addService(String service) {
		String prefix = service.toUpperCase(Locale.ROOT).replace('-', '_');
		String host = "192.0.2.7";
		variables.put(prefix + "_SERVICE_HOST", host);
		variables.put(prefix + "_SERVICE_PORT", "8080");
		variables.put(prefix + "_SERVICE_PORT_HTTP_WEB", "8080");
		variables.put(prefix + "_SERVICE_PORT_PRIORITY", "9090");
		variables.put(prefix + "_PORT", "tcp://" + host + ":8080");
		Map.of("8080", "tcp", "9090", "udp").forEach((port, protocol) -> {
			String link = prefix + "_PORT_" + port + "_" + protocol.toUpperCase(Locale.ROOT);
			variables.put(link, protocol + "://" + host + ":" + port);
			variables.put(link + "_PROTO", protocol);
			variables.put(link + "_PORT", port);
			variables.put(link + "_ADDR", host);
		});
	}

}
