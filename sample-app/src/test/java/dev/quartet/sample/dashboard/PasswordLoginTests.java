package dev.quartet.sample.dashboard;

import dev.quartet.Run;
import dev.quartet.sample.TestDatabase;
import dev.quartet.test.TestScheduler;
import dev.quartet.testbed.TestPostgres;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.webmvc.test.autoconfigure.AutoConfigureMockMvc;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.mock.web.MockHttpSession;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;
import org.springframework.test.web.servlet.assertj.MockMvcTester;
import org.springframework.test.web.servlet.assertj.MvcTestResult;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.security.test.web.servlet.request.SecurityMockMvcRequestBuilders.formLogin;
import static org.springframework.security.test.web.servlet.request.SecurityMockMvcRequestPostProcessors.httpBasic;

@SpringBootTest(properties = "spring.security.user.password=secret")
@AutoConfigureMockMvc
@Tag("extended")
class PasswordLoginTests {

	@Autowired
	MockMvcTester mvc;

	@Autowired
	TestScheduler scheduler;

	@DynamicPropertySource
	static void database(DynamicPropertyRegistry registry) {
		TestDatabase.register(TestPostgres.newDatabase(), registry);
	}

	@Test
	void browserLogsInThroughTheForm() {
		assertThat(mvc.get().uri("/quartet").accept(MediaType.TEXT_HTML)).hasRedirectedUrl("/login");

		MvcTestResult login = mvc.perform(formLogin().user("operator").password("secret"));

		assertThat(login).hasRedirectedUrl("/quartet/");
		assertThat(mvc.get().uri("/quartet/").session((MockHttpSession) login.getRequest().getSession())).hasStatusOk()
			.hasContentTypeCompatibleWith(MediaType.TEXT_HTML);
	}

	@Test
	void apiNeedsTheRightPassword() {
		assertThat(mvc.get().uri("/quartet/api/jobs").accept(MediaType.APPLICATION_JSON))
			.hasStatus(HttpStatus.UNAUTHORIZED);
		assertThat(startInvoices().with(httpBasic("operator", "guess"))).hasStatus(HttpStatus.UNAUTHORIZED);
		assertThat(startInvoices().with(httpBasic("operator", "secret"))).hasStatus(HttpStatus.ACCEPTED);
		assertThat(scheduler.queued()).extracting(Run::job).containsExactly("invoices");
	}

	@Test
	void pageOfAnotherSiteCannotUseTheLogin() {
		assertThat(startInvoices().with(httpBasic("operator", "secret")).header("Sec-Fetch-Site", "cross-site"))
			.hasStatus(HttpStatus.FORBIDDEN);
		assertThat(scheduler.queued()).isEmpty();
	}

	private MockMvcTester.MockMvcRequestBuilder startInvoices() {
		return mvc.post().uri("/quartet/api/jobs/invoices/runs");
	}

}
