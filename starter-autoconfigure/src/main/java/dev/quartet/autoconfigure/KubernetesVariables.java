package dev.quartet.autoconfigure;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.core.env.Environment;

/**
 * Recognizes the environment variables that Kubernetes gives a pod for each Service. For
 * a Service named {@code quartet-jobs}, Boot would take them for Quartet's properties.
 */
final class KubernetesVariables {

	private static final Pattern SEPARATORS = Pattern.compile("[.\\[\\]]+");

	private static final Pattern HOST_OR_LINK = Pattern
		.compile(".+_(SERVICE_(HOST|PORT)|PORT_\\d+_(TCP|UDP|SCTP)(_PROTO|_PORT|_ADDR)?)");

	private static final Pattern NAMED_PORT = Pattern.compile("(.+)_SERVICE_PORT_.+");

	private static final Pattern URL = Pattern.compile("(tcp|udp|sctp)://.+");

	private KubernetesVariables() {
	}

	static boolean isSourceOf(ConfigurationPropertyName property, Environment environment) {
		String variable = String.join("_", SEPARATORS.splitAsStream(property.toString()).toList())
			.toUpperCase(Locale.ROOT);
		if (!environment.containsProperty(variable)) {
			return false;
		}
		Matcher namedPort = NAMED_PORT.matcher(variable);
		return HOST_OR_LINK.matcher(variable).matches()
				|| (namedPort.matches() && environment.containsProperty(namedPort.group(1) + "_SERVICE_HOST"))
				|| (variable.endsWith("_PORT") && URL.matcher(environment.getProperty(variable, "")).matches());
	}

}
