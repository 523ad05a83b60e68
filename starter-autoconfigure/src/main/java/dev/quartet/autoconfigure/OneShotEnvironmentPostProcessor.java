package dev.quartet.autoconfigure;

import java.util.HashMap;
import java.util.Map;

import org.springframework.boot.EnvironmentPostProcessor;
import org.springframework.boot.SpringApplication;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.util.ClassUtils;

/**
 * Starts a process for one run without a web server.
 */
final class OneShotEnvironmentPostProcessor implements EnvironmentPostProcessor {

	private static final String HTTP_SECURITY = "org.springframework.security.config.annotation.web.builders.HttpSecurity";

	@Override
	public void postProcessEnvironment(ConfigurableEnvironment environment, SpringApplication application) {
		if (!OneShot.isRequested(environment)) {
			return;
		}
		Map<String, Object> settings = new HashMap<>(Map.of("server.port", -1, "management.server.port", -1));
		// A SecurityFilterChain bean can't be created outside a web context. That keeps
		// one, with no port.
		if (!ClassUtils.isPresent(HTTP_SECURITY, application.getClassLoader())) {
			settings.put("spring.main.web-application-type", "none");
		}
		environment.getPropertySources().addFirst(new MapPropertySource("quartetOneShot", settings));
	}

}
