package dev.quartet.sample.dashboard;

import java.nio.charset.StandardCharsets;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.NoSuchAlgorithmException;
import java.security.interfaces.RSAPrivateKey;
import java.security.interfaces.RSAPublicKey;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;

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
import org.springframework.security.oauth2.jwt.JwtClaimsSet;
import org.springframework.security.oauth2.jwt.JwtEncoderParameters;
import org.springframework.security.oauth2.jwt.NimbusJwtEncoder;
import org.springframework.test.context.ActiveProfiles;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;
import org.springframework.test.web.servlet.assertj.MockMvcTester;
import org.springframework.test.web.servlet.assertj.MvcTestResult;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.security.test.web.servlet.request.SecurityMockMvcRequestPostProcessors.httpBasic;

/** The tokens are really signed, so the profile's own settings decide. */
@SpringBootTest(properties = "spring.security.user.password=secret")
@ActiveProfiles("jwt")
@AutoConfigureMockMvc
@Tag("slow")
class JwtProfileTests {

	private static final KeyPair SIGNER = newKeys();

	@Autowired
	MockMvcTester mvc;

	@Autowired
	TestScheduler scheduler;

	@DynamicPropertySource
	static void settings(DynamicPropertyRegistry registry) {
		TestDatabase.register(TestPostgres.newDatabase(), registry);
		String pem = "-----BEGIN PUBLIC KEY-----\n"
				+ Base64.getEncoder().encodeToString(SIGNER.getPublic().getEncoded()) + "\n-----END PUBLIC KEY-----";
		registry.add("spring.security.oauth2.resourceserver.jwt.public-key-location",
				() -> "base64:" + Base64.getEncoder().encodeToString(pem.getBytes(StandardCharsets.US_ASCII)));
	}

	@Test
	void operatorStartsAJob() {
		assertThat(startInvoices(bearer(SIGNER, "shop", "QUARTET_OPERATOR"))).hasStatus(HttpStatus.ACCEPTED);
		assertThat(scheduler.queued()).extracting(Run::job).containsExactly("invoices");
	}

	@Test
	void viewerOnlyReads() {
		String viewer = bearer(SIGNER, "shop", "QUARTET_VIEWER");
		assertThat(listJobs(viewer)).hasStatusOk().bodyText().contains("invoices");
		assertThat(startInvoices(viewer)).hasStatus(HttpStatus.FORBIDDEN);
	}

	@Test
	void tokenWithoutARoleOfTheDashboardIsRefused() {
		assertThat(listJobs(bearer(SIGNER, "shop", "CUSTOMER"))).hasStatus(HttpStatus.FORBIDDEN);
	}

	@Test
	void tokenOfAnotherSignerOrForAnotherServiceIsRefused() {
		assertThat(listJobs(bearer(newKeys(), "shop", "QUARTET_OPERATOR"))).hasStatus(HttpStatus.UNAUTHORIZED);
		assertThat(listJobs(bearer(SIGNER, "warehouse", "QUARTET_OPERATOR"))).hasStatus(HttpStatus.UNAUTHORIZED);
	}

	@Test
	void passwordIsNoLongerTaken() {
		assertThat(mvc.get().uri("/quartet/api/jobs").with(httpBasic("operator", "secret")))
			.hasStatus(HttpStatus.UNAUTHORIZED);
	}

	private MvcTestResult listJobs(String authorization) {
		return mvc.get().uri("/quartet/api/jobs").header("Authorization", authorization).exchange();
	}

	private MvcTestResult startInvoices(String authorization) {
		return mvc.post().uri("/quartet/api/jobs/invoices/runs").header("Authorization", authorization).exchange();
	}

	private static String bearer(KeyPair keys, String audience, String role) {
		JwtClaimsSet claims = JwtClaimsSet.builder()
			.subject("tester")
			.audience(List.of(audience))
			.claim("roles", List.of(role))
			.expiresAt(Instant.now().plus(Duration.ofHours(1)))
			.build();
		return "Bearer "
				+ NimbusJwtEncoder.withKeyPair((RSAPublicKey) keys.getPublic(), (RSAPrivateKey) keys.getPrivate())
					.build()
					.encode(JwtEncoderParameters.from(claims))
					.getTokenValue();
	}

	private static KeyPair newKeys() {
		try {
			return KeyPairGenerator.getInstance("RSA").generateKeyPair();
		}
		catch (NoSuchAlgorithmException ex) {
			throw new IllegalStateException(ex);
		}
	}

}
