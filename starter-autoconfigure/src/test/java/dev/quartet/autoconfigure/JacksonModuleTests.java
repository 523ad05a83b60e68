package dev.quartet.autoconfigure;

import java.time.Duration;

import dev.quartet.Jobs;
import dev.quartet.QuartzJob;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tools.jackson.core.JsonGenerator;
import tools.jackson.databind.JacksonModule;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.module.SimpleModule;

import org.springframework.context.annotation.Bean;

import static org.assertj.core.api.Assertions.assertThat;

class JacksonModuleTests {

	@RegisterExtension
	final TestApps apps = new TestApps();

	@Test
	void moduleMayDependOnAUserOfJobs() {
		var app = apps.withoutDatabase(Prices.class, Mapping.class).with("spring.quartz.job-store-type=memory").start();
		assertThat(app.getBean(Jobs.class).trigger("quote").completion()).succeedsWithin(Duration.ofSeconds(30))
			.extracting((result) -> result.value(String.class))
			.isEqualTo("7 EUR");
	}

	record Price(int amount) {
	}

	record Prices(Jobs jobs) {

		@QuartzJob(name = "quote")
		Price quote() {
			return new Price(7);
		}

		String format(Price price) {
			return price.amount() + " EUR";
		}

	}

	static class Mapping {

		@Bean
		JacksonModule priceModule(Prices prices) {
			return new SimpleModule().addSerializer(Price.class, new ValueSerializer<Price>() {

				@Override
				public void serialize(Price price, JsonGenerator out, SerializationContext context) {
					out.writeString(prices.format(price));
				}

			});
		}

	}

}
