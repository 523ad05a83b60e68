package dev.quartet.test;

import java.util.concurrent.TimeUnit;

import dev.quartet.Jobs;
import dev.quartet.Outcome;
import dev.quartet.RunHandle;
import org.junit.jupiter.api.Test;

import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.ApplicationContext;
import org.springframework.test.annotation.DirtiesContext;

import static org.assertj.core.api.Assertions.assertThat;

@SpringBootTest(properties = { "quartet.test.enabled=false", "spring.quartz.job-store-type=memory" })
@DirtiesContext
class SwitchedOffTests {

	@Test
	void realSchedulerFires(@Autowired ApplicationContext context) throws Exception {
		RunHandle run = context.getBean(Jobs.class).enqueue(new Shop.Receipt(1));
		assertThat(run.completion().get(30, TimeUnit.SECONDS).outcome()).isEqualTo(Outcome.SUCCEEDED);
		assertThat(context.getBeansOfType(TestScheduler.class)).isEmpty();
	}

}
