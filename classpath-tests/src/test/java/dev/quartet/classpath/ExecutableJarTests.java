package dev.quartet.classpath;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;

import javax.sql.DataSource;

import dev.quartet.Jobs;
import dev.quartet.QuartzJob;
import dev.quartet.testbed.JavaProcess;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.loader.tools.Library;
import org.springframework.boot.loader.tools.LibraryScope;
import org.springframework.boot.loader.tools.Repackager;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.util.ClassUtils;

import static org.assertj.core.api.Assertions.assertThat;

/** An application that has no database of its own, in Boot's executable jar. */
@Tag("slow")
class ExecutableJarTests {

	private static final Pattern LEFT_OUT = Pattern
		.compile("^h2-|web|tomcat|netty|reactor|liquibase|test|junit|mockito|byte-buddy|loader");

	private static final Duration PATIENCE = Duration.ofMinutes(3);

	@TempDir
	private static Path folder;

	private static File jar;

	@BeforeAll
	static void buildJar() throws Exception {
		List<Library> libraries = new ArrayList<>();
		for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
			File file = new File(entry);
			if (file.exists() && !LEFT_OUT.matcher(file.getName()).find()) {
				libraries.add(new Library(file.isDirectory() ? zip(file, "module" + libraries.size()) : file,
						LibraryScope.COMPILE));
			}
		}
		jar = zip(new File(Shop.class.getProtectionDomain().getCodeSource().getLocation().toURI()), "shop");
		Repackager repackager = new Repackager(jar);
		repackager.setMainClass(Shop.class.getName());
		repackager.repackage((callback) -> {
			for (Library library : libraries) {
				callback.library(library);
			}
		});
	}

	@Test
	void memoryModeRunsOnAnH2ThatTheApplicationCannotSee() {
		try (JavaProcess process = launch().properties("spring.quartz.job-store-type=memory").start()) {
			assertThat(process.awaitExit(PATIENCE)).as(process.output()).isZero();
			assertThat(process.output()).contains("Run: SUCCEEDED, data sources: 0, H2: false");
		}
	}

	@Test
	void doesNotStartOnThatH2ByAccident() {
		try (JavaProcess process = launch().start()) {
			assertThat(process.awaitExit(PATIENCE)).isNotZero();
			assertThat(process.output()).contains("spring.quartz.job-store-type=memory").doesNotContain("Run:");
		}
	}

	private static JavaProcess.Builder launch() {
		return JavaProcess.of("org.springframework.boot.loader.launch.JarLauncher").classPath(jar.toString());
	}

	private static File zip(File classes, String name) throws IOException {
		File zipped = folder.resolve(name + ".jar").toFile();
		assertThat(ToolProvider.findFirst("jar")
			.orElseThrow()
			.run(System.out, System.err, "cf", zipped.toString(), "-C", classes.getCanonicalPath(), ".")).isZero();
		return zipped;
	}

	@EnableAutoConfiguration
	public static class Shop {

		public static void main(String[] args) {
			try (ConfigurableApplicationContext app = SpringApplication.run(Shop.class, args)) {
				System.out.printf("Run: %s, data sources: %d, H2: %s%n",
						app.getBean(Jobs.class).trigger("export").completion().join().outcome(),
						app.getBeanNamesForType(DataSource.class).length,
						ClassUtils.isPresent("org.h2.Driver", app.getClassLoader()));
			}
		}

		@QuartzJob(name = "export")
		void export() {
		}

	}

}
