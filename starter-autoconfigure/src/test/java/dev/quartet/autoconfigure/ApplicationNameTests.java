package dev.quartet.autoconfigure;

import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

import dev.quartet.ConfigurationException;
import dev.quartet.testbed.Database;
import dev.quartet.testbed.TestMariaDb;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.boot.autoconfigure.AutoConfigurationPackage;
import org.springframework.boot.quartz.autoconfigure.SchedulerFactoryBeanCustomizer;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;
import org.springframework.test.context.TestContextManager;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

/**
 * Two applications in one database must not become one cluster by accident.
 */
@Tag("slow")
class ApplicationNameTests {

	private static final String DEFAULT_NAME = "spring.quartz.scheduler-name=quartzScheduler";

	@RegisterExtension
	final TestApps apps = new TestApps();

	@Test
	void otherApplicationIsRefusedWhileTheFirstIsStopped() {
		named("orders").with("quartet.jobs.echo.cron=0 0 1 1 JUL ?").start().close();
		assertThat(named("billing").with("quartet.jobs.echo.cron=0 0 2 1 JUL ?").refusal())
			.hasMessageContainingAll("'orders'", "'billing'", "spring.quartz.scheduler-name");
		assertThat(apps.sql().queryForList("SELECT cron_expression FROM qrtz_cron_triggers", String.class))
			.containsExactly("0 0 1 1 JUL ?");
		assertThat(Echo.runIn(named("billing").with("spring.quartz.scheduler-name=billing").start())).isNotNull();
		assertThat(Echo.runIn(named("orders").start())).isNotNull();
	}

	@Test
	void renamedApplicationJoinsByNamingTheSchedulerOnce() {
		named("orders").start().close();
		named("shop").with(DEFAULT_NAME).start().close();
		assertThatCode(() -> Stream.of("shop", "orders").forEach((name) -> named(name).start()))
			.doesNotThrowAnyException();
		assertThat(named("billing").refusal()).hasMessageContainingAll("'orders'", "'shop'");
	}

	@Test
	void applicationMayGainAndLoseItsName() {
		apps.app(Echo.class).start().close();
		named("orders").start().close();
		assertThat(Echo.runIn(apps.app(Echo.class).start())).isNotNull();
	}

	@Test
	void applicationsWithoutANameAreToldApartByTheirPackage() {
		apps.app(Orders.class).start().close();
		assertThat(apps.app(Billing.class).refusal()).hasMessageContainingAll("'com.acme.orders'", "'com.acme.billing'",
				"spring.quartz.scheduler-name");
		assertThat(apps.app(Billing.class).with("spring.application.name=billing").refusal())
			.hasMessageContaining("'com.acme.orders'");
		apps.app(Billing.class).with(DEFAULT_NAME).start().close();
		assertThat(Echo.runIn(apps.app(Billing.class, Echo.class).start())).isNotNull();
	}

	@Test
	void applicationWithoutANameCannotJoinANamedOne() {
		apps.app(Orders.class).with("spring.application.name=orders").start().close();
		assertThat(apps.app(Billing.class).refusal()).hasMessageContaining("'com.acme.orders'");
	}

	@Test
	void packageOfATestIsNeitherComparedNorRecorded() {
		Runnable test = () -> {
			TestContextManager manager = new TestContextManager(ModuleTest.class);
			ModuleTest.database = apps.database();
			assertThat(Echo.runIn((ConfigurableApplicationContext) manager.getTestContext().getApplicationContext()))
				.isNotNull();
			manager.getTestContext().markApplicationContextDirty(null);
		};
		test.run();
		apps.app(Orders.class).start().close();
		test.run();
	}

	@Test
	void longNamesThatDifferAtTheEndAreToldApart() {
		String stem = "győri-rendelések-and-a-good-deal-more-than-the-column-holds-";
		named(stem + "1").start().close();
		assertThat(named(stem + "2").refusal()).hasMessageContaining("spring.quartz.scheduler-name");
		assertThat(Echo.runIn(named(stem + "1").start())).isNotNull();
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void oneOfTwoThatStartTogetherIsRefused(boolean mariaDb) {
		Database database = mariaDb ? TestMariaDb.newDatabase() : apps.database();
		// Otherwise the migration would put the two in order.
		apps.withoutDatabase().with(database.properties()).start().close();
		CyclicBarrier together = new CyclicBarrier(2);
		CompletableFuture<Throwable> orders = startAt(together, "orders", database);
		// Two applications can't set up the JVM's logging at the same time.
		await().atMost(Duration.ofMinutes(1)).until(() -> together.getNumberWaiting() == 1);
		List<CompletableFuture<Throwable>> starts = List.of(orders, startAt(together, "billing", database));
		assertThat(starts.stream().map(CompletableFuture::join).filter(Objects::nonNull)).singleElement()
			.extracting(NestedExceptionUtils::getMostSpecificCause)
			.isInstanceOf(ConfigurationException.class);
	}

	/** Returns the failure of a start that waits just before it creates the scheduler. */
	private CompletableFuture<Throwable> startAt(CyclicBarrier barrier, String name, Database database) {
		SchedulerFactoryBeanCustomizer wait = (bean) -> assertThatCode(() -> barrier.await(1, TimeUnit.MINUTES))
			.doesNotThrowAnyException();
		TestApps.App app = apps.withoutDatabase()
			.with(database.properties())
			.with("spring.application.name=" + name)
			.withBean("wait", wait);
		return CompletableFuture.supplyAsync(() -> catchThrowable(app::start), new SimpleAsyncTaskExecutor());
	}

	private TestApps.App named(String name) {
		return apps.app(Echo.class).with("spring.application.name=" + name);
	}

	@AutoConfigurationPackage(basePackages = "com.acme.orders")
	static class Orders {

	}

	@AutoConfigurationPackage(basePackages = "com.acme.billing")
	static class Billing {

	}

	@SpringBootTest(classes = { Billing.class, Echo.class, TestApps.AutoConfigured.class }, properties = {
			"spring.main.web-application-type=none", "spring.flyway.enabled=false", "spring.liquibase.enabled=false" })
	static class ModuleTest {

		static Database database;

		@DynamicPropertySource
		static void connect(DynamicPropertyRegistry registry) {
			for (String property : database.properties()) {
				String[] parts = property.split("=", 2);
				registry.add(parts[0], () -> parts[1]);
			}
		}

	}

}
