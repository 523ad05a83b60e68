package dev.quartet.autoconfigure;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

import javax.sql.DataSource;

import com.zaxxer.hikari.HikariConfigMXBean;
import com.zaxxer.hikari.HikariDataSource;
import dev.quartet.ConfigurationException;
import dev.quartet.engine.StoreFactory;
import dev.quartet.jdbc.Connections;
import org.jspecify.annotations.Nullable;

import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.boot.context.properties.PropertyMapper;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.jdbc.DataSourceBuilder;
import org.springframework.boot.jdbc.DataSourceUnwrapper;
import org.springframework.boot.jdbc.DatabaseDriver;
import org.springframework.boot.quartz.autoconfigure.QuartzDataSource;
import org.springframework.context.ApplicationContext;
import org.springframework.core.env.Environment;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import org.springframework.util.StringUtils;

/**
 * Finds the scheduler's data source, and makes one if the application brings none.
 */
final class SchedulerDatabase {

	/**
	 * Six for the node's own duties and ten for calls. An idle node keeps about three.
	 */
	private static final int POOL_SIZE = 16;

	private static final Duration IDLE_TIMEOUT = Duration.ofMinutes(1);

	private static final Duration VALIDATION_TIMEOUT = Duration.ofMillis(500);

	private static final Duration LOGIN_TIMEOUT = Duration.ofSeconds(3);

	/** With one of these, the application's connections may not reach the tables. */
	private static final String[] REDIRECTS = { "url", "username", "hikari.jdbc-url", "hikari.username",
			"hikari.catalog", "hikari.data-source-class-name", "hikari.data-source-j-n-d-i" };

	private SchedulerDatabase() {
	}

	static ConfigurationException missing() {
		return new ConfigurationException("Quartet needs a database to share its schedule, and none is configured.",
				"Set spring.datasource.url (or quartet.datasource.url) to a database, or set "
						+ "spring.quartz.job-store-type=memory to run on one node without one.");
	}

	static boolean isNeeded(Environment environment, ListableBeanFactory beans) {
		return !QuartzSettings.of(environment).isInMemory(environment)
				&& beans.getBeanNamesForType(StoreFactory.class, true, false).length == 0;
	}

	/** Returns the URL of a separate database, under either of its property's names. */
	static @Nullable String ownUrl(Environment environment) {
		return firstOf(environment, "url", "hikari.jdbc-url");
	}

	/** Returns the names of the {@link QuartzDataSource} beans, without creating any. */
	static List<String> beanNames(ListableBeanFactory beans) {
		return Arrays.stream(beans.getBeanNamesForType(DataSource.class, true, false))
			.filter((name) -> beans.findAnnotationOnBean(name, QuartzDataSource.class, false) != null)
			.toList();
	}

	static HikariDataSource createPool(QuartetProperties.Datasource own, @Nullable DataSource application,
			Environment environment) {
		String url = ownUrl(environment);
		HikariDataSource pool = (url != null) ? separate(url, environment) : derived(application);
		PropertyMapper map = PropertyMapper.get();
		map.from(own::username).whenHasText().to(pool::setUsername);
		map.from(own::password).to(pool::setPassword);
		map.from(own::driverClassName).whenHasText().to(pool::setDriverClassName);
		pool.setPoolName("quartet");
		pool.setMaximumPoolSize(POOL_SIZE);
		pool.setMinimumIdle(1);
		pool.setIdleTimeout(IDLE_TIMEOUT.toMillis());
		pool.setValidationTimeout(VALIDATION_TIMEOUT.toMillis());
		// Hikari's connection timeout would do this too, but for all pools in the JVM.
		switch (DatabaseDriver.fromJdbcUrl(pool.getJdbcUrl())) {
			case POSTGRESQL ->
				pool.getDataSourceProperties().putIfAbsent("loginTimeout", String.valueOf(LOGIN_TIMEOUT.toSeconds()));
			case MARIADB, MYSQL ->
				pool.getDataSourceProperties().putIfAbsent("connectTimeout", String.valueOf(LOGIN_TIMEOUT.toMillis()));
			default -> {
			}
		}
		return pool;
	}

	static Connections connections(ApplicationContext context) {
		List<String> names = beanNames(context);
		if (names.size() != 1) {
			throw names.isEmpty() ? missing() : new ConfigurationException(
					"Several beans are marked @QuartzDataSource: " + names + ".", "Keep the mark on one of them.");
		}
		DataSource pool = context.getBean(names.get(0), DataSource.class);
		HikariDataSource hikari = hikariIn(pool);
		int size = (hikari != null && hikari.getMaximumPoolSize() > 0) ? hikari.getMaximumPoolSize() : 10;
		if (size < Connections.MIN_POOL_SIZE) {
			throw new ConfigurationException(
					"The scheduler's pool '" + names.get(0) + "' has only " + size + " connections.",
					"Raise its maximum-pool-size to at least " + Connections.MIN_POOL_SIZE + ".");
		}
		DataSource application = application(context);
		boolean derived = names.get(0).equals(QuartetAutoConfiguration.POOL)
				&& firstOf(context.getEnvironment(), REDIRECTS) == null;
		return new Connections(pool, size, (derived || isSameLogin(hikari, application)) ? application : null);
	}

	/** Returns the data source that the application's own code gets. */
	static @Nullable DataSource application(ApplicationContext context) {
		// When it is the only one, Spring offers even a bean that is no default
		// candidate.
		String[] names = BeanFactoryUtils.beanNamesForTypeIncludingAncestors(context, DataSource.class);
		return List.of(names).equals(List.of(QuartetAutoConfiguration.POOL)) ? null
				: context.getBeanProvider(DataSource.class).getIfUnique();
	}

	/**
	 * Tutorials have a customizer set the data source that the scheduler would use
	 * anyway.
	 */
	static void checkIsKnown(ApplicationContext context, DataSource given) {
		if (!isNeeded(context.getEnvironment(), context)) {
			return;
		}
		Connections connections = connections(context);
		if (!given.equals(connections.pool()) && !given.equals(connections.application())) {
			throw new ConfigurationException(
					"A SchedulerFactoryBeanCustomizer gives the scheduler another data source.",
					"Mark that data source's bean @QuartzDataSource instead.");
		}
	}

	private static @Nullable String firstOf(Environment environment, String... keys) {
		Binder binder = Binder.get(environment);
		return Arrays.stream(keys)
			.map((key) -> binder.bind("quartet.datasource." + key, String.class).orElseGet(() -> "").strip())
			.filter(StringUtils::hasText)
			.findFirst()
			.orElse(null);
	}

	private static HikariDataSource separate(String url, Environment environment) {
		HikariDataSource pool = DataSourceBuilder.create().type(HikariDataSource.class).url(url).build();
		if (firstOf(environment, "username", "hikari.username") == null) {
			pool.setUsername(environment.getProperty("spring.datasource.username"));
			pool.setPassword(environment.getProperty("spring.datasource.password"));
		}
		return pool;
	}

	private static HikariDataSource derived(@Nullable DataSource application) {
		if (application == null) {
			throw new ConfigurationException("The application has no data source, or several with none @Primary.",
					"Set spring.datasource.url or quartet.datasource.url, mark one @Primary or @QuartzDataSource, or set "
							+ "spring.quartz.job-store-type=memory.");
		}
		HikariDataSource source = hikariIn(application);
		if (source != null) {
			return copyOfLogin(source);
		}
		try {
			return DataSourceBuilder.derivedFrom(withoutProxies(application)).type(HikariDataSource.class).build();
		}
		catch (RuntimeException ex) {
			throw new ConfigurationException("Quartet can't tell how to connect from the application's "
					+ application.getClass().getName() + ".",
					"Set quartet.datasource.url, or mark a data source @QuartzDataSource.", ex);
		}
	}

	/** Copies what decides where a connection leads, and none of the pool's tuning. */
	private static HikariDataSource copyOfLogin(HikariDataSource source) {
		HikariDataSource pool = new HikariDataSource();
		PropertyMapper map = PropertyMapper.get();
		map.from(source::getJdbcUrl).to(pool::setJdbcUrl);
		map.from(source::getUsername).to(pool::setUsername);
		map.from(source::getPassword).to(pool::setPassword);
		map.from(source::getCredentialsProvider).to(pool::setCredentialsProvider);
		map.from(source::getCredentialsProviderClassName).to(pool::setCredentialsProviderClassName);
		map.from(source::getDriverClassName).to(pool::setDriverClassName);
		map.from(source::getDataSource).to(pool::setDataSource);
		map.from(source::getDataSourceClassName).to(pool::setDataSourceClassName);
		map.from(source::getDataSourceJNDI).to(pool::setDataSourceJNDI);
		map.from(source::getDataSourceProperties).to(pool::setDataSourceProperties);
		map.from(source::getCatalog).to(pool::setCatalog);
		map.from(source::getSchema).to(pool::setSchema);
		map.from(source::getConnectionInitSql).to(pool::setConnectionInitSql);
		map.from(source::getMaxLifetime).to(pool::setMaxLifetime);
		map.from(source::getKeepaliveTime).to(pool::setKeepaliveTime);
		return pool;
	}

	private static boolean isSameLogin(@Nullable HikariDataSource pool, @Nullable DataSource application) {
		HikariDataSource other = (application != null) ? hikariIn(application) : null;
		return pool != null && other != null && pool.getJdbcUrl() != null
				&& pool.getJdbcUrl().equals(other.getJdbcUrl())
				&& Objects.equals(pool.getUsername(), other.getUsername())
				&& Objects.equals(pool.getCatalog(), other.getCatalog());
	}

	/** A routing data source leads to a different database from call to call. */
	private static @Nullable HikariDataSource hikariIn(DataSource source) {
		return (withoutProxies(source) instanceof AbstractRoutingDataSource) ? null
				: DataSourceUnwrapper.unwrap(source, HikariConfigMXBean.class, HikariDataSource.class);
	}

	private static DataSource withoutProxies(DataSource source) {
		return (source instanceof DelegatingDataSource proxy && proxy.getTargetDataSource() != null)
				? withoutProxies(proxy.getTargetDataSource()) : source;
	}

}
