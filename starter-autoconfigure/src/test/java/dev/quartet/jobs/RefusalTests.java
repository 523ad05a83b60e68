package dev.quartet.jobs;

import java.util.List;
import java.util.stream.Stream;

import dev.quartet.QuartzJob;
import dev.quartet.autoconfigure.TestApps;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

import org.springframework.context.annotation.Bean;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

/** Declarations that can't work stop start-up, and the message says where and why. */
class RefusalTests {

	@RegisterExtension
	final TestApps apps = new TestApps();

	static Stream<Arguments> declarations() {
		return Stream.of(arguments(OneName.class, List.of(".first()", ".second()", "both named 'same'")),
				arguments(OnePayload.class,
						List.of(".first(String)", ".second(String)", "both take a java.lang.String")),
				arguments(TwoPayloads.class, List.of(".run(String, int)", "at most one payload")),
				arguments(ScheduledPayload.class, List.of(".run(String)", "no payload to give")),
				arguments(Static.class, List.of(".run()", "static")),
				arguments(FireAndForget.class, List.of(".run()", "@Async")),
				arguments(PrivateBehindProxy.class, List.of(".run()", "proxy")),
				arguments(NoJob.class, List.of("NoJob", "must implement org.quartz.Job")),
				arguments(TwoSchedules.class, List.of(".run()", "both 'cron' and 'every'")),
				arguments(MissingProperty.class, List.of(".run()", "nowhere")));
	}

	@ParameterizedTest
	@MethodSource("declarations")
	void declarationIsRefused(Class<?> bean, List<String> words) {
		assertThat(apps.withoutDatabase(bean).with(Support.MEMORY).refusal().getMessage()).contains(words);
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
			quartet.jobs.fine.cron=0 0 9 30 2 ?  | .run() | never fires
			quartet.jobs.fine.timeout=30         | .run() | no unit
			quartet.jobs.fnie.cron=@daily        | fnie   | Use one of: fine
			quartet.jobs.fine.corn=@daily        | corn   | cron
			quartet.jobs.fine.misfire=sometimes  | fine.misfire | sometimes
			quartet.node.only-jobs=fine,other    | other  | Use one of: fine""")
	void settingIsRefused(String setting, String where, String why) {
		assertThatThrownBy(apps.withoutDatabase(Fine.class).with(Support.MEMORY, setting)::start)
			.hasStackTraceContaining(where)
			.hasStackTraceContaining(why);
	}

	static class Fine {

		@QuartzJob(name = "fine")
		void run() {
		}

	}

	static class OneName {

		@QuartzJob(name = "same")
		void first() {
		}

		@QuartzJob(name = " same ")
		void second() {
		}

	}

	static class OnePayload {

		@QuartzJob
		void first(String text) {
		}

		@QuartzJob
		void second(String text) {
		}

	}

	static class TwoPayloads {

		@QuartzJob
		void run(String text, int number) {
		}

	}

	static class ScheduledPayload {

		@QuartzJob(every = "1h")
		void run(String text) {
		}

	}

	static class Static {

		@QuartzJob
		static void run() {
		}

	}

	static class FireAndForget {

		@Async
		@QuartzJob
		void run() {
		}

	}

	@EnableAsync
	static class PrivateBehindProxy {

		@Bean
		static Proxied proxied() {
			return new Proxied();
		}

	}

	static class Proxied {

		@Async
		void other() {
		}

		@QuartzJob
		@SuppressWarnings("UnusedMethod")
		private void run() {
		}

	}

	@QuartzJob
	static class NoJob {

	}

	static class TwoSchedules {

		@QuartzJob(cron = "@daily", every = "1h")
		void run() {
		}

	}

	static class MissingProperty {

		@QuartzJob(cron = "${nowhere}")
		void run() {
		}

	}

}
