package dev.quartet.jobs;

import java.math.BigDecimal;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

import com.fasterxml.jackson.annotation.JsonAlias;
import dev.quartet.Jobs;
import dev.quartet.Outcome;
import dev.quartet.QuartzJob;
import dev.quartet.RunResult;
import dev.quartet.autoconfigure.TestApps;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.quartz.JobDataMap;
import org.quartz.JobDetail;
import org.quartz.JobKey;
import org.quartz.Scheduler;
import org.quartz.SchedulerException;
import org.quartz.Trigger;
import org.quartz.TriggerBuilder;

import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;

import static dev.quartet.jobs.Support.jobs;
import static dev.quartet.jobs.Support.resultOf;
import static dev.quartet.jobs.Support.scheduler;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.SoftAssertions.assertSoftly;

/** A job gets the payload that was sent, or the caller is told. */
@SuppressWarnings("SameNameButDifferent") // Three versions of one class.
class PayloadTests {

	private static final JobKey CHARGE = JobKey.jobKey("charge");

	@RegisterExtension
	final TestApps apps = new TestApps();

	@Test
	void payloadsAndResultsArriveAsSentOrAreRefused() {
		Jobs jobs = jobs(apps.app(Vet.class).start());
		assertThatIllegalArgumentException().isThrownBy(() -> jobs.enqueue(new Visit(new Dog(), Map.of())))
			.withMessageContainingAll("'pet'", "@JsonTypeInfo");

		Map<String, Object> fees = Map.of("total", new BigDecimal("12345678901234567.89"), "items", 2);
		assertThat(resultOf(jobs.enqueue(new Visit(new Animal(), fees))).value(Object.class)).isEqualTo(fees);

		RunResult next = resultOf(jobs.trigger("next"));
		assertThat(next.outcome()).isEqualTo(Outcome.SUCCEEDED);
		assertThatIllegalStateException().isThrownBy(() -> next.value(Visit.class))
			.withMessageContainingAll("'pet'", "@JsonTypeInfo");
	}

	@Test
	void runWhoseFieldWasRenamedFailsAndCanBeRetriedWithAnAlias() throws SchedulerException {
		ApplicationContext first = apps.app(Original.class).start();
		scheduler(first).standby();
		String id = jobs(first).enqueue(new Original.Charge(1250)).id();
		apps.close();

		Jobs second = jobs(apps.app(Renamed.class).start());
		Support.patiently().until(() -> second.find(id).orElseThrow().outcome().isPresent());
		assertThat(second.find(id).orElseThrow().attempts()).singleElement().satisfies((attempt) -> {
			assertThat(attempt.outcome()).isEqualTo(Outcome.FAILED);
			assertThat(attempt.error()).contains("amount", "cents", "@JsonAlias");
		});
		apps.close();

		assertThat(resultOf(jobs(apps.app(Aliased.class).start()).retry(id)).value(Long.class)).isEqualTo(1250);
	}

	@ParameterizedTest
	@ValueSource(strings = { "jdbc", "memory" })
	void triggerWithoutAPayloadIsRefusedAtTheCall(String store) throws SchedulerException {
		ApplicationContext app = apps.app(Original.class).with("spring.quartz.job-store-type=" + store).start();
		Scheduler quartz = scheduler(app);

		Trigger queued = plain().forJob(CHARGE)
			.usingJobData("QUARTET_PAYLOAD", "{\"amount\":7}")
			.startAt(Date.from(Instant.now().plusSeconds(3_600)))
			.build();
		quartz.scheduleJob(queued);
		JobDetail job = quartz.getJobDetail(CHARGE);
		List<ThrowingCallable> calls = List.of(() -> quartz.scheduleJob(plain().forJob(CHARGE).build()),
				() -> quartz.scheduleJob(job, plain().build()),
				() -> quartz.scheduleJob(job, Set.of(plain().build()), true),
				() -> quartz.scheduleJobs(Map.of(job, Set.of(plain().build())), true), () -> quartz.triggerJob(CHARGE),
				() -> quartz.triggerJob(CHARGE, new JobDataMap(Map.of("amount", "5"))),
				() -> quartz.rescheduleJob(queued.getKey(), plain().build()));
		assertSoftly((softly) -> calls.forEach((call) -> softly.assertThatThrownBy(call)
			.isInstanceOf(SchedulerException.class)
			.hasMessageContainingAll("'charge'", "Charge", "Jobs.enqueue")));
		assertThat(quartz.getTriggersOfJob(CHARGE)).hasSize(1);

		TriggerBuilder<? extends Trigger> moved = queued.getTriggerBuilder().startAt(new Date());
		assertThatExceptionOfType(SchedulerException.class)
			.isThrownBy(() -> quartz.triggerJob(CHARGE, new JobDataMap(Map.of("QUARTET_PAYLOAD", "[]"))))
			.withMessageContaining("can't be read");
		quartz.rescheduleJob(queued.getKey(), moved.build());
		assertThat(app.getBean(Original.class).charged).succeedsWithin(Support.PATIENCE).isEqualTo(7L);
	}

	@Test
	void triggerBeanForAJobWithAPayloadStopsStartUp() {
		assertThat(apps.withoutDatabase(Original.class, Nightly.class).with(Support.MEMORY).refusal())
			.hasMessageContainingAll("nightly", "'charge'", "payload");
	}

	private static TriggerBuilder<Trigger> plain() {
		return TriggerBuilder.newTrigger().startAt(Date.from(Instant.now().plusSeconds(3_600)));
	}

	static class Animal {

		String name = "Rex";

	}

	static class Dog extends Animal {

		boolean barks = true;

	}

	record Visit(Animal pet, Map<String, Object> fees) {
	}

	static class Vet {

		@QuartzJob(name = "visit")
		Map<String, Object> visit(Visit visit) {
			return visit.fees();
		}

		@QuartzJob(name = "next")
		Visit next() {
			return new Visit(new Dog(), Map.of());
		}

	}

	static class Original {

		final CompletableFuture<Long> charged = new CompletableFuture<>();

		@QuartzJob(name = "charge")
		long charge(Charge charge) {
			charged.complete(charge.amount());
			return charge.amount();
		}

		record Charge(long amount) {
		}

	}

	static class Renamed {

		@QuartzJob(name = "charge", retries = 0)
		long charge(Charge charge) {
			return charge.cents();
		}

		record Charge(long cents) {
		}

	}

	static class Aliased {

		@QuartzJob(name = "charge")
		long charge(Charge charge) {
			return charge.cents();
		}

		record Charge(@JsonAlias("amount") long cents) {
		}

	}

	static class Nightly {

		@Bean
		Trigger nightly() {
			return plain().forJob(CHARGE).build();
		}

	}

}
