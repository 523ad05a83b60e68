package dev.quartet.jobs;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.Driver;
import java.util.UUID;

import com.zaxxer.hikari.HikariDataSource;
import dev.quartet.autoconfigure.TestApps;
import org.junit.jupiter.api.Tag;

import org.springframework.context.annotation.Bean;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.datasource.SimpleDriverDataSource;

/** H2 as the application's own database, whose transactions the scheduler joins. */
@Tag("extended")
class JobsOnH2Tests extends JobsContract {

	@Override
	TestApps.App app(TestApps apps) {
		return apps.withoutDatabase(Work.class, H2.class);
	}

	static class H2 {

		@Bean
		HikariDataSource dataSource() throws IOException, ReflectiveOperationException {
			HikariDataSource pool = new HikariDataSource();
			pool.setDataSource(new SimpleDriverDataSource(driver(), "jdbc:h2:mem:" + UUID.randomUUID()));
			return pool;
		}

		/**
		 * With H2 on the class path, Boot would give a database to the tests that must
		 * have none.
		 */
		private static Driver driver() throws IOException, ReflectiveOperationException {
			Path jar = Files.createTempFile("h2", ".jar");
			jar.toFile().deleteOnExit();
			try (InputStream bundled = new ClassPathResource("META-INF/quartet/h2.jar").getInputStream()) {
				Files.copy(bundled, jar, StandardCopyOption.REPLACE_EXISTING);
			}
			return new URLClassLoader(new URL[] { jar.toUri().toURL() }).loadClass("org.h2.Driver")
				.asSubclass(Driver.class)
				.getConstructor()
				.newInstance();
		}

	}

}
