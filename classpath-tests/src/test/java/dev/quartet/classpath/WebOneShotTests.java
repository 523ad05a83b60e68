package dev.quartet.classpath;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;

import dev.quartet.QuartzJob;
import dev.quartet.testbed.JavaProcess;
import jakarta.servlet.http.HttpServletRequest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.web.server.context.WebServerInitializedEvent;
import org.springframework.context.annotation.Import;
import org.springframework.context.event.EventListener;
import org.springframework.http.codec.ServerCodecConfigurer;
import org.springframework.web.servlet.config.annotation.EnableWebMvc;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * {@code quartet.run} in web applications. The server's port is taken, as it is beside a
 * live node, so a server that started would fail the process.
 */
@Tag("slow")
class WebOneShotTests {

	private static final String WEBFLUX = "webflux|reactor|netty";

	private static final String MVC = "webmvc|tomcat|servlet";

	@Test
	void runsWithEnableWebMvc() throws IOException {
		assertRunsWithoutServer(OwnMvc.class, WEBFLUX);
	}

	@Test
	void runsWithAnInjectedRequest() throws IOException {
		assertRunsWithoutServer(RequestUser.class, WEBFLUX);
	}

	@Test
	void runsWithWebFluxOnNetty() throws IOException {
		assertRunsWithoutServer(CodecUser.class, MVC);
	}

	private static void assertRunsWithoutServer(Class<?> bean, String absentJars) throws IOException {
		InetAddress loopback = InetAddress.getLoopbackAddress();
		try (ServerSocket taken = new ServerSocket(0, 1, loopback);
				JavaProcess process = JavaProcess.of(Shop.class)
					.without(absentJars + "|liquibase|flyway")
					.properties("spring.main.sources=" + bean.getName(), "spring.quartz.job-store-type=memory",
							"server.address=" + loopback.getHostAddress(), "server.port=" + taken.getLocalPort())
					.env("QUARTET_RUN", "export")
					.start()) {
			assertThat(process.awaitExit(Duration.ofMinutes(3))).as(process.output()).isZero();
			assertThat(process.output()).containsOnlyOnce("Exporting").doesNotContain("Serving");
		}
	}

	@EnableAutoConfiguration
	@Import(Export.class)
	static class Shop {

		public static void main(String[] args) {
			SpringApplication.run(Shop.class, args);
		}

		@EventListener(WebServerInitializedEvent.class)
		void serving() {
			System.out.println("Serving");
		}

	}

	static class Export {

		@QuartzJob(name = "export")
		void export() {
			System.out.println("Exporting");
		}

	}

	@EnableWebMvc
	static class OwnMvc {

	}

	record RequestUser(HttpServletRequest request) {
	}

	record CodecUser(ServerCodecConfigurer codecs) {
	}

}
