package dev.quartet.autoconfigure;

import java.time.Duration;

import javax.sql.DataSource;

import com.zaxxer.hikari.HikariDataSource;
import dev.quartet.ConfigurationException;
import dev.quartet.Jobs;
import dev.quartet.RunHandle;
import dev.quartet.testbed.Database;
import dev.quartet.testbed.TestPostgres;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.jdbc.DataSourceBuilder;
import org.springframework.boot.jdbc.autoconfigure.JdbcConnectionDetails;
import org.springframework.boot.quartz.autoconfigure.QuartzDataSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SimpleDriverDataSource;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.transaction.support.TransactionTemplate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Which database the scheduler takes.
 */
@Tag("extended")
class SchedulerDatabaseTests {

	@RegisterExtension
	final TestApps apps = new TestApps();

	@Test
	void serviceConnectionIsFollowed() {
		JdbcConnectionDetails details = new R2dbcApplicationTests.Service(apps.database());
		assertSharesTransactions(apps.withoutDatabase(Echo.class).withBean("details", details).start());
	}

	@Test
	void applicationsSchemaIsFollowed() {
		apps.sql().execute("CREATE SCHEMA shop");
		assertSharesTransactions(apps.app(Echo.class).with("spring.datasource.hikari.schema=shop").start());
		assertThat(apps.sql()
			.queryForList("SELECT schemaname FROM pg_tables WHERE tablename = 'qrtz_triggers'", String.class))
			.containsExactly("shop");
	}

	@Test
	void dataSourceThatIsNoHikariPoolIsFollowed() {
		assertSharesTransactions(
				apps.app(Echo.class).with("spring.datasource.type=" + SimpleDriverDataSource.class.getName()).start());
	}

	@Test
	void dataSourceBehindAProxyIsFollowed() {
		try (HikariDataSource pool = poolOf(apps.database());
				var app = apps.withoutDatabase(Echo.class)
					.withBean("proxy", new TransactionAwareDataSourceProxy(pool))
					.start()) {
			assertSharesTransactions(app);
		}
	}

	@ParameterizedTest
	@ValueSource(strings = { "url", "hikari.jdbc-url" })
	void ownUrlLeadsElsewhereEvenInATransaction(String key) {
		Database separate = TestPostgres.newDatabase();
		var app = apps.app(Echo.class)
			.with("quartet.datasource." + key + "=" + separate.url(), "quartet.datasource.hikari.maximum-pool-size=5")
			.start();
		assertThat(app.getBean(QuartetAutoConfiguration.POOL, HikariDataSource.class).getMaximumPoolSize())
			.isEqualTo(5);
		assertRunsInTransaction(app);
		assertThat(hasTables(separate)).isTrue();
		assertThat(hasTables(apps.database())).isFalse();
	}

	@Test
	void applicationWithoutADatabaseCanGiveTheSchedulerOne() {
		Database database = apps.database();
		var app = apps.withoutDatabase(Echo.class)
			.with("quartet.datasource.url=" + database.url(), "quartet.datasource.username=" + database.username(),
					"quartet.datasource.password=" + database.password(),
					"quartet.datasource.driver-class-name=org.postgresql.Driver")
			.start();
		assertThat(Echo.runIn(app)).isNotNull();
		assertThat(app.getBeansOfType(JdbcTemplate.class)).isEmpty();
	}

	@Test
	void quartzDataSourceAloneIsUsedAsItIs() {
		var app = apps.withoutDatabase(Echo.class, OwnPool.class).withBean("quartzDatabase", apps.database()).start();
		assertThat(app.getBeansOfType(DataSource.class)).containsOnlyKeys("own");
		assertThat(app.getBean(HikariDataSource.class).getMaximumPoolSize()).isEqualTo(4);
		assertSharesTransactions(app);
	}

	@Test
	void quartzDataSourceBesideAPrimaryOneIsUsed() {
		Database separate = TestPostgres.newDatabase();
		var app = apps.withoutDatabase(Echo.class, OwnPool.class, PrimaryPool.class)
			.withBean("quartzDatabase", separate)
			.withBean("mainDatabase", apps.database())
			.start();
		assertThat(app.getBeansOfType(DataSource.class)).containsOnlyKeys("own", "main");
		assertRunsInTransaction(app);
		assertThat(hasTables(separate)).isTrue();
		assertThat(hasTables(apps.database())).isFalse();
	}

	@Test
	void severalDataSourcesWithoutAChoiceAreRefused() {
		DataSource unpooled = apps.database().dataSource();
		assertThat(apps.withoutDatabase()
			.withBean("one", unpooled)
			.withBean("two", apps.database().dataSource())
			.refusal()).hasMessageContainingAll("@Primary", "@QuartzDataSource");
	}

	@Test
	void withoutBootsDataSourceStartUpNamesBothWaysOn() {
		new ApplicationContextRunner().withConfiguration(AutoConfigurations.of(QuartetAutoConfiguration.class))
			.run((context) -> assertThat(context).getFailure()
				.rootCause()
				.isInstanceOf(ConfigurationException.class)
				.hasMessageContainingAll("quartet.datasource.url", "job-store-type=memory"));
	}

	@Test
	void poolThatIsTooSmallIsRefused() {
		assertThat(apps.app().with("quartet.datasource.hikari.maximum-pool-size=2").refusal())
			.hasMessageContaining("at least 4");
	}

	@ParameterizedTest
	@ValueSource(strings = { "quartet.datasource.jdbc-url", "quartet.datasource.hikari.max-pool-size",
			"quartet.datasourc.url", "quartet.job.echo.cron", "quartet.cluster.graze", "quartet.enabled",
			"quartet.retries", "spring.quartet.jobs.echo.cron" })
	void misspeltKeyIsRefused(String key) {
		assertThatThrownBy(apps.app(Echo.class).with(key + "=5")::start).hasStackTraceContaining(key);
	}

	@Test
	void emptySectionsAndThoseOfOtherModulesAreAccepted() {
		var app = apps.withoutDatabase(Echo.class)
			.with("spring.quartz.job-store-type=memory", "quartet.dashboard=", "quartet.jobs.echo=",
					"quartet.test.enabled=false");
		assertThat(app.start().isRunning()).isTrue();
	}

	@Test
	@ExtendWith(OutputCaptureExtension.class)
	void withoutAnyDatabaseStartUpNamesBothWaysOn(CapturedOutput output) {
		apps.withoutDatabase().refusal();
		assertThat(output.getOut())
			.containsSubsequence("APPLICATION FAILED TO START", "Quartet needs a database", "Action:",
					"spring.datasource.url", "spring.quartz.job-store-type=memory")
			.doesNotContain("\tat ");
	}

	@ParameterizedTest
	@ValueSource(strings = { "spring.quartz.job-store-type=memory",
			"spring.quartz.properties.org.quartz.jobStore.class=org.quartz.simpl.RAMJobStore" })
	void memoryStoreNeedsNoDatabase(String setting) {
		var app = apps.withoutDatabase(Echo.class).with(setting).start();
		assertThat(Echo.runIn(app)).isNotNull();
		assertThat(app.getBeansOfType(DataSource.class)).isEmpty();
	}

	@Test
	void memoryStoreLeavesADatabaseAlone() {
		var app = apps.app(Echo.class).with("spring.quartz.job-store-type=memory").start();
		assertRunsInTransaction(app);
		assertThat(app.getBeansOfType(DataSource.class)).containsOnlyKeys("dataSource");
		assertThat(hasTables(apps.database())).isFalse();
	}

	private static void assertRunsInTransaction(ApplicationContext app) {
		RunHandle run = app.getBean(TransactionTemplate.class)
			.execute((status) -> app.getBean(Jobs.class).trigger("echo"));
		assertThat(run.completion()).succeedsWithin(Duration.ofSeconds(30));
	}

	private static void assertSharesTransactions(ApplicationContext app) {
		app.getBean(TransactionTemplate.class).executeWithoutResult((status) -> {
			String run = app.getBean(Jobs.class).trigger("echo").id();
			assertThat(app.getBean(JdbcTemplate.class).queryForList("SELECT run_id FROM qrtz_runs", String.class))
				.contains(run);
		});
		assertThat(Echo.runIn(app)).isNotNull();
	}

	private static boolean hasTables(Database database) {
		return new JdbcTemplate(database.dataSource()).queryForObject("SELECT to_regclass('qrtz_triggers') IS NOT NULL",
				Boolean.class);
	}

	private static HikariDataSource poolOf(Database database) {
		HikariDataSource pool = DataSourceBuilder.create()
			.type(HikariDataSource.class)
			.url(database.url())
			.username(database.username())
			.password(database.password())
			.build();
		pool.setMaximumPoolSize(4);
		return pool;
	}

	static class OwnPool {

		@Bean
		@QuartzDataSource
		HikariDataSource own(Database quartzDatabase) {
			return poolOf(quartzDatabase);
		}

	}

	static class PrimaryPool {

		@Bean
		@Primary
		HikariDataSource main(Database mainDatabase) {
			return poolOf(mainDatabase);
		}

	}

}
