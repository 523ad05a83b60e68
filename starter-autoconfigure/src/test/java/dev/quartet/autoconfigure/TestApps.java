package dev.quartet.autoconfigure;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

import dev.quartet.ConfigurationException;
import dev.quartet.testbed.Database;
import dev.quartet.testbed.TestPostgres;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;

/**
 * Starts whole applications in this JVM, all on one fresh database, and closes them after
 * the test. Register it in an instance field.
 */
public final class TestApps implements AfterEachCallback {

	private final Deque<ConfigurableApplicationContext> started = new ArrayDeque<>();

	private Database database;

	public Database database() {
		if (database == null) {
			database = TestPostgres.newDatabase();
		}
		return database;
	}

	/** Returns a connection to the database that is not the applications'. */
	public JdbcTemplate sql() {
		return new JdbcTemplate(database().dataSource());
	}

	/** Describes an application with these beans, on the database. */
	public App app(Class<?>... beans) {
		return withoutDatabase(beans).with(database().properties());
	}

	public App withoutDatabase(Class<?>... beans) {
		return new App(beans);
	}

	@Override
	public void afterEach(ExtensionContext context) {
		close();
	}

	/** For applications that several tests share, and so are not registered. */
	public void close() {
		started.forEach(ConfigurableApplicationContext::close);
		started.clear();
	}

	/** An application that has not been started yet. */
	public final class App {

		/** Slow to start, and of interest to few tests. */
		private final Set<String> excluded = new LinkedHashSet<>(
				List.of("org.springframework.boot.hibernate.autoconfigure.HibernateJpaAutoConfiguration",
						"org.springframework.boot.data.jpa.autoconfigure.DataJpaRepositoriesAutoConfiguration",
						"org.springframework.boot.flyway.autoconfigure.FlywayAutoConfiguration",
						"org.springframework.boot.liquibase.autoconfigure.LiquibaseAutoConfiguration"));

		private final SpringApplicationBuilder builder;

		private App(Class<?>... beans) {
			this.builder = new SpringApplicationBuilder(beans).sources(AutoConfigured.class)
				.web(WebApplicationType.NONE)
				.bannerMode(Banner.Mode.OFF)
				.registerShutdownHook(false)
				.properties("spring.datasource.hikari.minimum-idle=0");
		}

		/** Adds {@code key=value} properties; a later value wins. */
		public App with(String... properties) {
			builder.properties(properties);
			return this;
		}

		/** Switches on "Jpa", "Flyway" or "Liquibase". */
		public App including(String autoConfiguration) {
			excluded.removeIf((name) -> name.contains(autoConfiguration));
			return this;
		}

		/** Shares an object of the test with the application's beans. */
		public App withBean(String name, Object bean) {
			builder.initializers((context) -> context.getBeanFactory().registerSingleton(name, bean));
			return this;
		}

		/** For what properties can't say, such as a parent context. */
		public App customized(Consumer<SpringApplicationBuilder> customizer) {
			customizer.accept(builder);
			return this;
		}

		/** Starts an application that must be refused, and returns the reason. */
		public ConfigurationException refusal() {
			Throwable failure = Assertions.catchThrowable(this::start);
			for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
				if (cause instanceof ConfigurationException refusal) {
					return refusal;
				}
			}
			throw new AssertionError("Start-up was not refused with a ConfigurationException", failure);
		}

		public ConfigurableApplicationContext start() {
			ConfigurableApplicationContext context = builder
				.properties("spring.autoconfigure.exclude=" + String.join(",", excluded))
				.run();
			synchronized (started) {
				started.push(context);
			}
			return context;
		}

	}

	@EnableAutoConfiguration
	static class AutoConfigured {

	}

}
