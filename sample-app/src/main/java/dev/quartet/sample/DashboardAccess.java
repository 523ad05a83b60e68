package dev.quartet.sample;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.web.server.context.WebServerInitializedEvent;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Profile;
import org.springframework.context.event.EventListener;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.http.SessionCreationPolicy;
import org.springframework.security.web.SecurityFilterChain;

import static org.springframework.security.config.Customizer.withDefaults;

/**
 * Makes callers of the dashboard log in; the dashboard checks their roles itself. The
 * shop's own endpoints stay open.
 */
@Configuration(proxyBeanMethods = false)
@ConditionalOnWebApplication
class DashboardAccess {

	private static final Logger logger = LoggerFactory.getLogger(DashboardAccess.class);

	@Bean
	@Profile("!jwt")
	SecurityFilterChain passwordLogin(HttpSecurity http) {
		return http.securityMatcher("/quartet/**", "/login", "/logout", "/default-ui.css")
			.authorizeHttpRequests((requests) -> requests.anyRequest().authenticated())
			.formLogin((form) -> form.defaultSuccessUrl("/quartet/"))
			.httpBasic(withDefaults())
			// Lets curl act without a token. The API itself refuses other sites' pages.
			.csrf((csrf) -> csrf.ignoringRequestMatchers("/quartet/api/**"))
			.build();
	}

	@Bean
	@Profile("jwt")
	SecurityFilterChain bearerTokens(HttpSecurity http) {
		return http.securityMatcher("/quartet/**")
			.authorizeHttpRequests((requests) -> requests.anyRequest().authenticated())
			.oauth2ResourceServer((server) -> server.jwt(withDefaults()))
			.sessionManagement((sessions) -> sessions.sessionCreationPolicy(SessionCreationPolicy.STATELESS))
			.build();
	}

	@EventListener
	void printAddress(WebServerInitializedEvent event) {
		int port = event.getWebServer().getPort();
		if (port > 0) {
			logger.info("The dashboard is at http://127.0.0.1:{}/quartet", port);
		}
	}

}
