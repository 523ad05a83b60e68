package dev.quartet.autoconfigure;

import javax.sql.DataSource;

import com.zaxxer.hikari.HikariDataSource;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

import org.springframework.boot.health.contributor.CompositeHealthContributor;
import org.springframework.boot.health.contributor.HealthContributors;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.orm.jpa.JpaTransactionManager;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * The application's own use of its database is as it was without Quartet.
 */
@Tag("extended")
class ApplicationDatabaseTests {

	private static final String RESOURCES = "classpath:dev/quartet/autoconfigure/";

	@RegisterExtension
	final TestApps apps = new TestApps();

	@Test
	void dataSourceTemplateAndTransactionManagerStayTheApplications() {
		var app = apps.app()
			.with("spring.datasource.hikari.pool-name=own", "spring.datasource.hikari.maximum-pool-size=2")
			.start();
		HikariDataSource own = (HikariDataSource) app.getBean(DataSource.class);
		assertThat(own.getPoolName()).isEqualTo("own");
		assertThat(own.getMaximumPoolSize()).isEqualTo(2);
		assertThat(app.getBean(JdbcTemplate.class).getDataSource()).isSameAs(own);
		assertThat(app.getBean(JdbcTransactionManager.class).getDataSource()).isSameAs(own);
		assertThat(app.getBeansOfType(Flyway.class)).isEmpty();
		assertThat(app.getBean(QuartetAutoConfiguration.POOL, HikariDataSource.class).getMaximumPoolSize())
			.isEqualTo(16);
	}

	@Test
	void flywayAndJpaSeeOnlyTheirOwnMigrations() {
		String[] flyway = { "spring.flyway.locations=" + RESOURCES + "migrations", "spring.flyway.table=shop_history",
				"spring.flyway.placeholders.first=7", "spring.jpa.hibernate.ddl-auto=validate" };
		apps.app().including("Flyway").with(flyway).with("spring.flyway.target=1").start().close();
		var app = apps.app(Echo.class).including("Flyway").including("Jpa").with(flyway).start();
		assertThat(apps.sql().queryForList("SELECT script FROM shop_history ORDER BY installed_rank", String.class))
			.containsExactly("V1__purchases.sql", "V2__first_purchase.sql");
		assertThat(apps.sql().queryForList("SELECT id FROM purchase", Integer.class)).containsExactly(7);
		DataSource own = app.getBean(DataSource.class);
		assertThat(app.getBean(Flyway.class).getConfiguration().getDataSource()).isSameAs(own);
		assertThat(app.getBean(JpaTransactionManager.class).getDataSource()).isSameAs(own);
		assertThat(Echo.runIn(app)).isNotNull();
	}

	@Test
	void databaseHealthListsBothPools() {
		var health = (CompositeHealthContributor) apps.app().start().getBean("dbHealthContributor");
		assertThat(health.stream().map(HealthContributors.Entry::name)).containsExactlyInAnyOrder("dataSource",
				"quartetDataSource");
	}

	@Test
	void switchingFlywayOffLeavesQuartetsMigrationsOn() {
		assertThat(Echo.runIn(apps.app(Echo.class).including("Flyway").with("spring.flyway.enabled=false").start()))
			.isNotNull();
	}

	@Test
	void liquibaseRunsFirst() {
		var app = apps.app(Echo.class)
			.including("Liquibase")
			.with("spring.liquibase.change-log=" + RESOURCES + "changelog.sql",
					"spring.liquibase.analytics-enabled=false")
			.start();
		assertThat(apps.sql().queryForList("SELECT exectype FROM databasechangelog", String.class))
			.containsExactly("EXECUTED");
		assertThat(Echo.runIn(app)).isNotNull();
	}

}
