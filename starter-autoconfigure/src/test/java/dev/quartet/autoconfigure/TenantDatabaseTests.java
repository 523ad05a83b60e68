package dev.quartet.autoconfigure;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

import javax.sql.DataSource;

import com.p6spy.engine.common.StatementInformation;
import com.p6spy.engine.event.SimpleJdbcEventListener;
import com.p6spy.engine.spy.P6DataSource;
import com.zaxxer.hikari.HikariDataSource;
import dev.quartet.Jobs;
import dev.quartet.RunHandle;
import dev.quartet.testbed.Database;
import dev.quartet.testbed.TestMariaDb;
import dev.quartet.testbed.TestPostgres;
import org.hibernate.cfg.MultiTenancySettings;
import org.hibernate.context.spi.CurrentTenantIdentifierResolver;
import org.hibernate.engine.jdbc.connections.spi.AbstractDataSourceBasedMultiTenantConnectionProviderImpl;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.boot.hibernate.autoconfigure.HibernatePropertiesCustomizer;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.AbstractDataSource;
import org.springframework.transaction.support.TransactionTemplate;

import static dev.quartet.autoconfigure.Notes.assertSucceeds;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Applications whose transactions lead to a different database for each tenant.
 */
class TenantDatabaseTests {

	private static final String HOME = "home";

	@TestInstance(TestInstance.Lifecycle.PER_CLASS)
	abstract static class Contract {

		final TestApps apps = new TestApps();

		final Tenants tenants = new Tenants();

		ApplicationContext app;

		Jobs jobs;

		TransactionTemplate transaction;

		abstract TestApps.App application();

		@BeforeAll
		void start() {
			// A tenant's database that has the scheduler's tables accepts a run silently.
			Database withTables = TestPostgres.newDatabase();
			apps.withoutDatabase(Notes.class).with(withTables.properties()).start().close();
			tenants.add(HOME, apps.database());
			tenants.add("withTables", withTables);
			tenants.add("empty", TestPostgres.newDatabase());
			app = application().withBean("tenants", tenants).start();
			jobs = app.getBean(Jobs.class);
			transaction = app.getBean(TransactionTemplate.class);
		}

		@AfterEach
		void leaveTenant() {
			tenants.current.remove();
		}

		@AfterAll
		void stop() {
			apps.close();
			tenants.pools.values().forEach(HikariDataSource::close);
		}

		@ParameterizedTest
		@ValueSource(strings = { "withTables", "empty" })
		void runIsStoredWhereTheSchedulerReadsAndFollowsTheTenantsTransaction(String tenant) {
			tenants.current.set(tenant);
			RunHandle undone = transaction.execute((status) -> {
				status.setRollbackOnly();
				return enqueue();
			});
			assertSucceeds(transaction.execute((status) -> enqueue()));
			assertThat(jobs.find(undone.id())).isEmpty();
		}

		@Test
		void readInATenantsTransactionSeesTheSchedulersDatabase() {
			String run = enqueue().id();
			tenants.current.set("withTables");
			transaction.executeWithoutResult((status) -> assertThat(jobs.find(run)).isPresent());
		}

		@Test
		void transactionInTheSchedulersDatabaseSharesItsConnection() {
			transaction.executeWithoutResult((status) -> assertThat(app.getBean(JdbcTemplate.class)
				.queryForList("SELECT 1 FROM qrtz_runs WHERE run_id = ?::uuid", enqueue().id())).hasSize(1));
		}

		RunHandle enqueue() {
			return jobs.enqueue(new Notes.Note("hello"));
		}

	}

	@Nested
	class WithRoutingBehindP6Spy extends Contract {

		@Override
		TestApps.App application() {
			return apps.app(Notes.class, SpiedRouting.class);
		}

		@Test
		void tenantOnAnotherKindOfDatabaseIsFollowed() {
			tenants.add("mariadb", TestMariaDb.newDatabase());
			tenants.current.set("mariadb");
			assertSucceeds(transaction.execute((status) -> enqueue()));
		}

		@Test
		void connectionIsAskedForItsDatabaseOnlyOnce() {
			transaction.execute((status) -> enqueue());
			tenants.statements.clear();
			transaction.execute((status) -> enqueue());
			assertThat(tenants.statements).singleElement().asString().contains("INSERT");
		}

	}

	@Nested
	class WithHibernateMultiTenancy extends Contract {

		@Override
		TestApps.App application() {
			return apps.app(Notes.class, HibernateTenancy.class).including("Jpa");
		}

	}

	static class Tenants {

		@SuppressWarnings("ThreadLocalUsage")
		final ThreadLocal<String> current = ThreadLocal.withInitial(() -> HOME);

		final Map<String, HikariDataSource> pools = new HashMap<>();

		/** Those of the test's thread. */
		final List<String> statements = new CopyOnWriteArrayList<>();

		void add(String tenant, Database database) {
			HikariDataSource pool = new HikariDataSource();
			pool.setJdbcUrl(database.url());
			pool.setUsername(database.username());
			pool.setPassword(database.password());
			pool.setMinimumIdle(0);
			pool.setMaximumPoolSize(20);
			pools.put(tenant, pool);
		}

	}

	static class SpiedRouting {

		@Bean
		DataSource dataSource(Tenants tenants) {
			// Unlike Spring's routing data source, this one can't be recognized at
			// start-up.
			DataSource routing = new AbstractDataSource() {
				@Override
				public Connection getConnection() throws SQLException {
					return tenants.pools.get(tenants.current.get()).getConnection();
				}

				@Override
				public Connection getConnection(String username, String password) throws SQLException {
					throw new SQLFeatureNotSupportedException();
				}
			};
			Thread test = Thread.currentThread();
			P6DataSource spy = new P6DataSource(routing);
			spy.setJdbcEventListenerFactory(() -> new SimpleJdbcEventListener() {
				@Override
				public void onBeforeAnyExecute(StatementInformation statement) {
					if (Thread.currentThread() == test) {
						tenants.statements.add(statement.getSql());
					}
				}
			});
			return spy;
		}

	}

	static class HibernateTenancy {

		@Bean
		HibernatePropertiesCustomizer tenancy(Tenants tenants) {
			return (properties) -> {
				properties.put(MultiTenancySettings.MULTI_TENANT_CONNECTION_PROVIDER, new TenantConnections(tenants));
				properties.put(MultiTenancySettings.MULTI_TENANT_IDENTIFIER_RESOLVER, new TenantResolver(tenants));
			};
		}

	}

	@SuppressWarnings("serial")
	static class TenantConnections extends AbstractDataSourceBasedMultiTenantConnectionProviderImpl<String> {

		private final Tenants tenants;

		TenantConnections(Tenants tenants) {
			this.tenants = tenants;
		}

		@Override
		protected DataSource selectAnyDataSource() {
			return selectDataSource(HOME);
		}

		@Override
		protected DataSource selectDataSource(String tenant) {
			return tenants.pools.get(tenant);
		}

	}

	record TenantResolver(Tenants tenants) implements CurrentTenantIdentifierResolver<String> {

		@Override
		public String resolveCurrentTenantIdentifier() {
			return tenants.current.get();
		}

		@Override
		public boolean validateExistingCurrentSessions() {
			return false;
		}

	}

}
