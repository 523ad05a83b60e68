package dev.quartet.jobs;

import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

import dev.quartet.Attempt;
import dev.quartet.ContextPropagator;
import dev.quartet.JobContext;
import dev.quartet.Jobs;
import dev.quartet.Outcome;
import dev.quartet.QuartzJob;
import dev.quartet.RunHandle;
import dev.quartet.autoconfigure.TestApps;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

import org.springframework.util.Assert;

import static dev.quartet.jobs.Support.resultOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

class ContextPropagatorTests {

	private static final ThreadLocal<String> TENANT = new ThreadLocal<>();

	@RegisterExtension
	final TestApps apps = new TestApps();

	@AfterEach
	void forget() {
		TENANT.remove();
	}

	@Test
	void contextReachesEveryAttemptOnAnotherNodeAndNoOtherRun() {
		String properties = "spring.quartz.properties.org.quartz.jobStore.useProperties=true";
		Jobs jobs = Support
			.jobs(apps.app(Tenants.class, Reports.class).with(properties, "quartet.node.runs-jobs=false").start());
		apps.app(Tenants.class, Reports.class).with(properties, Support.THREADS + 1).start();
		TENANT.set("Győr\0\"[x]");
		RunHandle withTenant = jobs.trigger("report");
		assertThat(resultOf(withTenant).value(String.class)).isEqualTo("attempt 2 for Győr\0\"[x]");
		TENANT.remove();
		assertThat(resultOf(jobs.trigger("report")).value(String.class)).isEqualTo("attempt 2 for null");
	}

	@Test
	void jobDoesNotRunWithoutItsContext() {
		Scripts scripts = apps.withoutDatabase(Tenants.class, Scripts.class)
			.with(Support.MEMORY)
			.start()
			.getBean(Scripts.class);
		AtomicInteger calls = new AtomicInteger();
		TENANT.set("deleted");
		Attempt attempt = scripts.attempt(calls::incrementAndGet);
		assertThat(attempt.outcome()).isEqualTo(Outcome.FAILED);
		assertThat(attempt.error()).contains("No such tenant");
		assertThat(calls).hasValue(0);

		TENANT.set("x".repeat(70_000));
		assertThatIllegalArgumentException().isThrownBy(() -> scripts.start(calls::incrementAndGet))
			.withMessageContaining("capture ids");
	}

	@Test
	void twoValuesUnderOneNameAreRefused() {
		Scripts scripts = apps.withoutDatabase(Tenants.class, Scripts.class).withBean("other", new Tenants() {
			@Override
			public void capture(Map<String, String> context) {
				context.put("tenant", "other");
			}
		}).with(Support.MEMORY).start().getBean(Scripts.class);
		TENANT.set("acme");
		assertThatThrownBy(() -> scripts.start(() -> null)).hasMessageContaining("'tenant' with different values");
	}

	static class Tenants implements ContextPropagator {

		@Override
		public void capture(Map<String, String> context) {
			context.put("tenant", TENANT.get());
		}

		@Override
		public AutoCloseable restore(Map<String, String> context) {
			Assert.state(!"deleted".equals(context.get("tenant")), "No such tenant");
			if (context.containsKey("tenant")) {
				TENANT.set(context.get("tenant"));
			}
			return TENANT::remove;
		}

	}

	static class Reports {

		@QuartzJob(name = "report", backoff = "10ms")
		String report(JobContext run) {
			Assert.state(run.attempt() > 1, "first attempt");
			return "attempt " + run.attempt() + " for " + TENANT.get();
		}

	}

}
