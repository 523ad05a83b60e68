package dev.quartet.test;

import org.junit.jupiter.api.Test;
import org.mockito.Mockito;
import org.quartz.Scheduler;

import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.ApplicationContext;
import org.springframework.test.context.bean.override.mockito.MockitoBean;

import static org.assertj.core.api.Assertions.assertThat;

@SpringBootTest
class MockedSchedulerTests {

	@MockitoBean
	Scheduler quartz;

	@Test
	void applicationStartsWithTheMock(@Autowired ApplicationContext context) {
		assertThat(Mockito.mockingDetails(context.getBean(Scheduler.class)).isMock()).isTrue();
	}

}
