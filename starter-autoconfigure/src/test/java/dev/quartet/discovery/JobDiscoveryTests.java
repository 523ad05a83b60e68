package dev.quartet.discovery;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Supplier;

import dev.quartet.ConfigurationException;
import dev.quartet.Jobs;
import dev.quartet.QuartzJob;
import dev.quartet.autoconfigure.TestApps;
import dev.quartet.discoverylibrary.Library;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.quartz.Job;
import org.quartz.JobBuilder;
import org.quartz.JobDetail;
import org.quartz.JobExecutionContext;
import org.quartz.JobKey;
import org.quartz.Scheduler;
import org.quartz.TriggerKey;

import org.springframework.beans.factory.FactoryBean;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Scope;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Jobs whose beans do not show their class, or are in another context. These classes have
 * a package of their own, because Quartet searches the application's package.
 */
class JobDiscoveryTests {

	@RegisterExtension
	final TestApps apps = new TestApps();

	@ParameterizedTest
	@ValueSource(classes = { ByInterface.class, LazyByInterface.class, LazyBySuperclass.class,
			PrototypeByInterface.class, FromFactoryBean.class })
	void jobBehindAnotherTypeIsFoundAndTakesItsOverrides(Class<?> configuration) throws Exception {
		var app = inMemory(configuration).with("quartet.jobs.report.cron=@daily").start();
		assertThat(resultOf(app, "report")).isEqualTo("reported");
		assertThat(app.getBean(Scheduler.class).checkExists(new TriggerKey("report", "QUARTET_SCHEDULES"))).isTrue();
	}

	@Test
	void lazyInitializationCreatesOnlyTheBeansThatMayBeJobs() {
		var app = inMemory(ByInterface.class, Unrelated.class).with("spring.main.lazy-initialization=true").start();
		assertThat(resultOf(app, "report")).isEqualTo("reported");
		assertThat(app.getBeanFactory().containsSingleton("unrelated")).isFalse();
	}

	@Test
	void lazyBeanThatMayBeAJobAndCannotBeCreatedIsNamed() {
		assertThat(inMemory(Failing.class).refusal()).hasMessageContainingAll("'failing'", "Report", "Out of order");
	}

	@Test
	void scopedBeanThatMayBeAJobIsNamed() {
		assertThat(inMemory(Scoped.class).refusal()).hasMessageContainingAll("'scoped'", "Report");
	}

	@Test
	@ExtendWith(OutputCaptureExtension.class)
	void lazyJobOfALibraryIsLoggedWhenItsBeanAppears(CapturedOutput output) {
		inMemory(FromLibrary.class).start().getBean("archive");
		assertThat(output.getOut()).containsPattern("ERROR.*Archive.*'archive'.*return");
	}

	@Test
	void productsOfALibraryThatNoScanSeesAreRefused() {
		assertThat(inMemory(LibraryProducts.class).refusal().problem()).contains("Archive.run()", "Purge.run()")
			.hasLineCount(2);
	}

	@Test
	void jobsOfAParentContextAreFound() throws Exception {
		try (var parent = new AnnotationConfigApplicationContext(Report.class, PlainJob.class)) {
			var app = inMemory().customized((builder) -> builder.parent(parent)).start();
			assertThat(resultOf(app, "report")).isEqualTo("reported");
			assertThat(app.getBean(Scheduler.class).checkExists(new JobKey("plain"))).isTrue();
		}
	}

	@Test
	void scheduledJobThatAParentContextAlsoRunsIsRefused() {
		try (var parent = new AnnotationConfigApplicationContext(Ticker.class)) {
			assertThat(inMemory().customized((builder) -> builder.parent(parent)).refusal())
				.hasMessageContainingAll("Ticker.tick()", "parent context");
		}
	}

	@Test
	void childContextWithAJobIsRefusedAndOneWithoutStarts() {
		var app = inMemory().start();
		assertThatThrownBy(childOf(app, Report.class)::refresh).isInstanceOf(ConfigurationException.class)
			.hasMessageContainingAll("Report.get()", "child context");
		assertThatThrownBy(childOf(app, LazyByInterface.class)::refresh).hasMessageContaining("Report.get()");
		try (var child = childOf(app, Unrelated.class)) {
			child.refresh();
			assertThat(child.isActive()).isTrue();
		}
	}

	private TestApps.App inMemory(Class<?>... beans) {
		return apps.withoutDatabase(beans).with("spring.quartz.job-store-type=memory");
	}

	private static AnnotationConfigApplicationContext childOf(ApplicationContext parent, Class<?> bean) {
		AnnotationConfigApplicationContext child = new AnnotationConfigApplicationContext();
		child.setParent(parent);
		child.register(bean);
		return child;
	}

	private static String resultOf(ApplicationContext app, String job) {
		return assertThat(app.getBean(Jobs.class).trigger(job).completion()).succeedsWithin(Duration.ofSeconds(30))
			.actual()
			.value(String.class);
	}

	static class Document {

	}

	static class Report extends Document implements Supplier<String> {

		@Override
		@QuartzJob(name = "report")
		public String get() {
			return "reported";
		}

	}

	static class ByInterface {

		@Bean
		Supplier<String> report() {
			return new Report();
		}

	}

	static class LazyByInterface {

		@Bean
		@Lazy
		Supplier<String> report(Jobs jobs) {
			return new Report();
		}

	}

	static class LazyBySuperclass {

		@Bean
		@Lazy
		Document report() {
			return new Report();
		}

	}

	static class PrototypeByInterface {

		@Bean
		@Scope("prototype")
		Supplier<String> report() {
			return new Report();
		}

	}

	static class FromFactoryBean implements FactoryBean<Supplier<String>> {

		@Override
		public Supplier<String> getObject() {
			return new Report();
		}

		@Override
		public Class<?> getObjectType() {
			return Supplier.class;
		}

	}

	static class Unrelated {

		@Bean
		Callable<String> unrelated() {
			return () -> "unrelated";
		}

	}

	static class Failing {

		@Bean
		@Lazy
		Document failing() {
			throw new IllegalStateException("Out of order");
		}

	}

	static class Scoped {

		@Bean
		@Scope("request")
		Document scoped() {
			return new Report();
		}

	}

	static class FromLibrary {

		@Bean
		@Lazy
		Runnable archive() {
			return Library.archive();
		}

	}

	@EnableScheduling
	static class LibraryProducts {

		@Bean
		static FactoryBean<Runnable> archive() {
			return Library.factoryOf(Library::archive);
		}

		@Bean
		static FactoryBean<Runnable> purge() {
			return Library.factoryOf(Library::purge);
		}

		@Bean
		Callable<Integer> user(List<Runnable> products) {
			return products::size;
		}

	}

	static class PlainJob implements Job {

		@Bean
		static JobDetail plain() {
			return JobBuilder.newJob(PlainJob.class).withIdentity("plain").storeDurably().build();
		}

		@Override
		public void execute(JobExecutionContext context) {
		}

	}

	@EnableScheduling
	static class Ticker {

		@QuartzJob
		@Scheduled(fixedRateString = "1h")
		void tick() {
		}

	}

}
