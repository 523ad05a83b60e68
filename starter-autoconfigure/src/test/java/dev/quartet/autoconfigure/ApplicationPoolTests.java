package dev.quartet.autoconfigure;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;

import javax.sql.DataSource;

import com.alibaba.druid.pool.DruidDataSource;
import com.p6spy.engine.spy.P6DataSource;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.util.Credentials;
import dev.quartet.Jobs;
import dev.quartet.RunHandle;
import dev.quartet.testbed.Database;
import dev.quartet.testbed.TestPostgres;
import org.apache.commons.dbcp2.BasicDataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.jdbc.DataSourceBuilder;
import org.springframework.boot.quartz.autoconfigure.QuartzDataSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.AbstractDataSource;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import org.springframework.transaction.support.TransactionTemplate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

/**
 * The scheduler connects where and as whom the application's data source does.
 */
@Tag("slow")
class ApplicationPoolTests {

	private static final String PASSWORD = "secret";

	private static final ThreadLocal<DataSource> TENANT = new InheritableThreadLocal<>();

	private final TestApps apps = new TestApps();

	private final List<AutoCloseable> owned = new ArrayList<>();

	private final String owner = uniqueName();

	@AfterEach
	void close() throws Exception {
		apps.close();
		for (AutoCloseable resource : owned) {
			resource.close();
		}
	}

	@ParameterizedTest
	@EnumSource
	void schemaInThePoolsConnectionPropertiesIsFollowed(Pool kind) {
		apps.sql().execute("CREATE SCHEMA shop");
		Echo.runIn(appOn(pool(kind, apps.database(), "currentSchema", "shop")).start());
		assertThat(schemasWithTables()).containsExactly("shop");
	}

	@ParameterizedTest
	@EnumSource
	void poolThatRequiresTlsGetsNoPlainConnection(Pool kind) {
		assertThatThrownBy(appOn(pool(kind, apps.database(), "sslmode", "require"))::start)
			.hasStackTraceContaining("does not support SSL");
		assertThat(schemasWithTables()).isEmpty();
	}

	@ParameterizedTest
	@EnumSource
	void schedulersOwnLoginKeepsThePoolsOtherSettings(Pool kind) {
		String login = newLogin().username();
		apps.sql().execute("CREATE SCHEMA shop AUTHORIZATION " + owner);
		Echo.runIn(appOn(pool(kind, apps.database(), "currentSchema", "shop"))
			.with("quartet.datasource.username=" + login, "quartet.datasource.password=" + PASSWORD)
			.start());
		assertThat(schemasWithTables()).containsExactly("shop");
		assertThat(sessionsOf(login)).isPositive();
	}

	@ParameterizedTest
	@EnumSource
	void poolsFirstStatementRunsAndItsExhaustionStopsNoJob(Pool kind) throws SQLException {
		apps.sql().execute("CREATE SCHEMA shop");
		DataSource pool = pool(kind, apps.database(), "ApplicationName", "shop");
		kind.setFirstStatement(pool, "SET search_path = shop");
		try (Connection first = pool.getConnection(); Connection second = pool.getConnection()) {
			assertThat(List.of(first.getSchema(), second.getSchema())).containsOnly("shop");
			Echo.runIn(appOn(pool).start());
		}
		assertThat(schemasWithTables()).containsExactly("shop");
	}

	@ParameterizedTest
	@EnumSource
	void rotatedLoginIsFollowed(Pool kind) throws SQLException {
		Database old = newLogin();
		DataSource pool = pool(kind, old, "ApplicationName", "shop");
		ApplicationContext app = appOn(pool).start();

		kind.setLogin(pool, newLogin().username());
		revoke(old);

		assertRunsAgain(app);
	}

	@Test
	void credentialsOfAHikariSubclassAreFollowed() {
		Database old = newLogin();
		AtomicReference<String> user = new AtomicReference<>(old.username());
		HikariDataSource pool = own(new HikariDataSource() {
			@Override
			public Credentials getCredentials() {
				return Credentials.of(user.get(), PASSWORD);
			}
		});
		pool.setJdbcUrl(old.url());
		ApplicationContext app = appOn(pool).start();

		user.set(newLogin().username());
		revoke(old);

		assertRunsAgain(app);
	}

	@Test
	void poolThatIsReplacedBehindAProxyIsFollowed() {
		Database old = newLogin();
		DelegatingDataSource proxy = new DelegatingDataSource(pool(Pool.HIKARI, old, "ApplicationName", "old"));
		ApplicationContext app = appOn(proxy).start();

		proxy.setTargetDataSource(pool(Pool.HIKARI, newLogin(), "ApplicationName", "new"));
		revoke(old);

		assertRunsAgain(app);
	}

	@Test
	void sessionsOfALoginThatHasLostItsRightsAreReplaced() throws SQLException {
		Database old = newLogin();
		DataSource pool = pool(Pool.HIKARI, old, "ApplicationName", "shop");
		ApplicationContext app = appOn(pool).start();

		Pool.HIKARI.setLogin(pool, newLogin().username());
		apps.sql().execute("REASSIGN OWNED BY %1$s TO %2$s; REVOKE %2$s FROM %1$s".formatted(old.username(), owner));

		assertRunsAgain(app);
	}

	@Test
	void separateDatabaseGetsTheLoginThatIsGivenToHikari() {
		Database separate = TestPostgres.newDatabase();
		Echo.runIn(apps.withoutDatabase(Echo.class)
			.with("spring.datasource.url=" + apps.database().url(), "quartet.datasource.url=" + separate.url(),
					"spring.datasource.hikari.username=" + separate.username(),
					"spring.datasource.hikari.password=" + separate.password())
			.start());
		assertThat(schemasWithTables()).isEmpty();
	}

	@Test
	void connectionsOfAnUnknownPoolGoBackAsTheyCame() throws SQLException {
		var tomcat = (org.apache.tomcat.jdbc.pool.DataSource) pool(Pool.TOMCAT, apps.database(), "currentSchema",
				"shop");
		apps.sql().execute("CREATE SCHEMA shop");
		tomcat.setMaxActive(10);
		tomcat.setMaxIdle(10);
		tomcat.setDefaultAutoCommit(false);
		// This pool does not show itself to the proxy.
		Echo.runIn(appOn(new P6DataSource(tomcat)).start());
		apps.close();

		await().until(() -> tomcat.getActive() == 0);
		assertThat(schemasWithTables()).containsExactly("shop");
		assertThat(tomcat.getIdle()).isPositive();
		while (tomcat.getIdle() > 0) {
			Connection connection = own(tomcat.getConnection());
			assertThat(connection.getNetworkTimeout()).isZero();
			assertThat(connection.getAutoCommit()).isFalse();
		}
	}

	@Test
	void singleConnectionIsLeftToTheApplication() {
		Database database = apps.database();
		var single = own(
				new SingleConnectionDataSource(database.url(), database.username(), database.password(), true));
		Echo.runIn(appOn(single).start());
		assertThat(new JdbcTemplate(single).queryForObject("SELECT count(*) FROM pg_listening_channels()", Long.class))
			.isZero();
	}

	@Test
	void dataSourceOfAParentContextIsFollowed() {
		new ApplicationContextRunner().withBean(DataSource.class, apps.database()::dataSource)
			.run((parent) -> new ApplicationContextRunner().withParent(parent)
				.withConfiguration(AutoConfigurations.of(QuartetAutoConfiguration.class))
				.withBean(Echo.class)
				.run(Echo::runIn));
		assertThat(schemasWithTables()).containsExactly("public");
	}

	@Test
	void quartzDataSourceOfAParentContextIsUsed() {
		new ApplicationContextRunner().withBean("given", DataSource.class, apps.database()::dataSource)
			.withUserConfiguration(Marked.class)
			.run((parent) -> new ApplicationContextRunner().withParent(parent)
				.withConfiguration(AutoConfigurations.of(QuartetAutoConfiguration.class))
				.withBean(Echo.class)
				.run((child) -> {
					Echo.runIn(child);
					assertThat(child).doesNotHaveBean(QuartetAutoConfiguration.POOL);
				}));
	}

	@Test
	void routingDataSourceBehindAProxyIsRefused() {
		assertThat(appOn(new P6DataSource(router())).refusal()).hasMessageContainingAll("routes",
				"quartet.datasource.url");
	}

	@Test
	void routingQuartzDataSourceIsRefused() {
		assertThat(apps.withoutDatabase(Marked.class).withBean("given", new P6DataSource(router())).refusal())
			.hasMessageContainingAll("routes", "@QuartzDataSource");
	}

	@Test
	void routingDataSourceIsAcceptedBesideTheSchedulersOwnUrl() {
		Echo.runIn(appOn(new P6DataSource(router())).with(apps.database().properties())
			.with("quartet.datasource.url=" + apps.database().url())
			.start());
	}

	@Test
	void tenantOfTheCallingThreadDoesNotChooseTheSchedulersDatabase() {
		DataSource shared = pool(Pool.HIKARI, apps.database(), "ApplicationName", "shared");
		TENANT.set(pool(Pool.HIKARI, TestPostgres.newDatabase(), "ApplicationName", "tenant"));
		try {
			Echo.runIn(appOn(new DelegatingDataSource(shared) {
				@Override
				public DataSource getTargetDataSource() {
					return (TENANT.get() != null) ? TENANT.get() : shared;
				}
			}).start());
		}
		finally {
			TENANT.remove();
		}
		assertThat(schemasWithTables()).containsExactly("public");
	}

	@Test
	void dataSourceThatNeedsATenantIsRefusedWithTheFix() {
		DataSource perTenant = new AbstractDataSource() {
			@Override
			public Connection getConnection() {
				throw new IllegalStateException("No tenant is set");
			}

			@Override
			public Connection getConnection(String username, String password) {
				return getConnection();
			}
		};
		assertThat(appOn(perTenant).refusal()).hasMessageContainingAll("No tenant is set", "quartet.datasource.url");
	}

	@Test
	void druidsWallFilterIsRefusedUnlessTheSchedulerIsSeparate() throws SQLException {
		DruidDataSource druid = (DruidDataSource) pool(Pool.DRUID, apps.database(), "ApplicationName", "shop");
		druid.setFilters("wall");
		assertThat(appOn(new DelegatingDataSource(druid)).refusal()).hasMessageContainingAll("wall filter",
				"quartet.datasource.url");

		ApplicationContext app = appOn(druid).with("quartet.datasource.url=" + apps.database().url()).start();
		RunHandle run = app.getBean(TransactionTemplate.class)
			.execute((status) -> app.getBean(Jobs.class).trigger("echo"));
		assertThat(run.completion()).succeedsWithin(Duration.ofSeconds(30));
	}

	private TestApps.App appOn(DataSource dataSource) {
		return apps.withoutDatabase(Echo.class).withBean("dataSource", dataSource);
	}

	private DataSource pool(Pool kind, Database database, String property, String value) {
		DataSource pool = DataSourceBuilder.create()
			.type(kind.type)
			.url(database.url())
			.username(database.username())
			.password(database.password())
			.build();
		kind.configure(pool, property, value);
		own((pool instanceof org.apache.tomcat.jdbc.pool.DataSource tomcat) ? tomcat::close : (AutoCloseable) pool);
		return pool;
	}

	private DataSource router() {
		AbstractRoutingDataSource router = new AbstractRoutingDataSource() {
			@Override
			protected Object determineCurrentLookupKey() {
				return "first";
			}
		};
		router.setTargetDataSources(Map.of("first", pool(Pool.HIKARI, apps.database(), "ApplicationName", "first")));
		router.afterPropertiesSet();
		return router;
	}

	private <T extends AutoCloseable> T own(T resource) {
		owned.add(0, resource);
		return resource;
	}

	/** As a vault makes them: a short-lived member of the role that owns the data. */
	private Database newLogin() {
		if (apps.sql().queryForList("SELECT 1 FROM pg_roles WHERE rolname = ?", owner).isEmpty()) {
			apps.sql().execute("CREATE ROLE %1$s; GRANT ALL ON SCHEMA public TO %1$s".formatted(owner));
		}
		String login = uniqueName();
		apps.sql().execute("CREATE ROLE %s LOGIN PASSWORD '%s' IN ROLE %s".formatted(login, PASSWORD, owner));
		return new Database(apps.database().url(), login, PASSWORD);
	}

	private void revoke(Database login) {
		apps.sql()
			.execute("ALTER ROLE %1$s NOLOGIN; REASSIGN OWNED BY %1$s TO %2$s".formatted(login.username(), owner));
		await().until(() -> apps.sql()
			.queryForList("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = ?", login.username())
			.isEmpty());
	}

	private int sessionsOf(String login) {
		return apps.sql().queryForList("SELECT 1 FROM pg_stat_activity WHERE usename = ?", login).size();
	}

	private List<String> schemasWithTables() {
		return apps.sql()
			.queryForList("SELECT schemaname FROM pg_tables WHERE tablename = 'qrtz_triggers'", String.class);
	}

	/** A call may still meet a session that has just been ended. */
	private static void assertRunsAgain(ApplicationContext app) {
		await().atMost(Duration.ofSeconds(20)).ignoreExceptions().until(() -> Echo.runIn(app) != null);
	}

	private static String uniqueName() {
		return "role_" + UUID.randomUUID().toString().replace("-", "");
	}

	enum Pool {

		HIKARI(HikariDataSource.class), TOMCAT(org.apache.tomcat.jdbc.pool.DataSource.class),
		DBCP2(BasicDataSource.class), DRUID(DruidDataSource.class);

		private final Class<? extends DataSource> type;

		Pool(Class<? extends DataSource> type) {
			this.type = type;
		}

		/** Adds a property for the driver, and limits the pool to two connections. */
		void configure(DataSource pool, String property, String value) {
			if (pool instanceof HikariDataSource hikari) {
				hikari.addDataSourceProperty(property, value);
				hikari.setMaximumPoolSize(2);
			}
			else if (pool instanceof org.apache.tomcat.jdbc.pool.DataSource tomcat) {
				tomcat.setConnectionProperties(property + "=" + value);
				tomcat.setInitialSize(0);
				tomcat.setMinIdle(0);
				tomcat.setMaxIdle(2);
				tomcat.setMaxActive(2);
			}
			else if (pool instanceof BasicDataSource dbcp) {
				dbcp.setConnectionProperties(property + "=" + value);
				dbcp.setMaxTotal(2);
			}
			else if (pool instanceof DruidDataSource druid) {
				druid.setConnectionProperties(property + "=" + value);
				druid.setMaxActive(2);
			}
		}

		void setFirstStatement(DataSource pool, String sql) {
			switch (this) {
				case HIKARI -> ((HikariDataSource) pool).setConnectionInitSql(sql);
				case TOMCAT -> ((org.apache.tomcat.jdbc.pool.DataSource) pool).setInitSQL(sql);
				case DBCP2 -> ((BasicDataSource) pool).setConnectionInitSqls(List.of(sql));
				case DRUID -> ((DruidDataSource) pool).setConnectionInitSqls(List.of(sql));
			}
		}

		void setLogin(DataSource pool, String username) throws SQLException {
			switch (this) {
				case HIKARI -> ((HikariDataSource) pool).getHikariConfigMXBean().setUsername(username);
				case TOMCAT -> ((org.apache.tomcat.jdbc.pool.DataSource) pool).setUsername(username);
				case DBCP2 -> {
					((BasicDataSource) pool).setUsername(username);
					((BasicDataSource) pool).restart();
				}
				case DRUID -> {
					((DruidDataSource) pool).restart();
					((DruidDataSource) pool).setUsername(username);
				}
			}
		}

	}

	static class Marked {

		@Bean(defaultCandidate = false)
		@QuartzDataSource
		DataSource marked(DataSource given) {
			return new DelegatingDataSource(given);
		}

	}

}
