package dev.quartet.autoconfigure;

import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.Arrays;
import java.util.stream.Stream;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.library.GeneralCodingRules;
import dev.quartet.Jobs;
import org.junit.jupiter.api.Test;
import org.quartz.impl.jdbcjobstore.JobStoreSupport;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

class PackageRulesTests {

	private static final JavaClasses CORE = classesBeside(Jobs.class);

	private static final JavaClasses ALL = classesBeside(Jobs.class, QuartetAutoConfiguration.class);

	private static final PathMatcher MAIN_SOURCE = FileSystems.getDefault()
		.getPathMatcher("glob:../*/src/main/java/**.java");

	@Test
	void coreKnowsNeitherBootNorAPool() {
		noClasses().should()
			.dependOnClassesThat()
			.resideInAnyPackage("org.springframework.boot..", "com.zaxxer..")
			.check(CORE);
	}

	@Test
	void packagesFormNoCycles() {
		slices().matching("dev.quartet.(**)").should().beFreeOfCycles().check(ALL);
	}

	@Test
	void apiDependsOnNothingInternal() {
		noClasses().that()
			.resideInAPackage("dev.quartet")
			.should()
			.dependOnClassesThat()
			.resideInAPackage("dev.quartet.*..")
			.check(CORE);
	}

	@Test
	void schedulesAndQueueingKnowNoDatabase() {
		noClasses().that()
			.resideInAnyPackage("dev.quartet.schedule", "dev.quartet.declaration", "dev.quartet.queue")
			.should()
			.dependOnClassesThat()
			.resideInAnyPackage("java.sql", "dev.quartet.jdbc")
			.check(CORE);
	}

	@Test
	void storeIsNotBuiltOnQuartzsGlobalLock() {
		noClasses().should().beAssignableTo(JobStoreSupport.class).check(ALL);
	}

	@Test
	void nothingPrintsOrInjectsFields() {
		noClasses().should().accessField(System.class, "out").orShould().accessField(System.class, "err").check(ALL);
		GeneralCodingRules.NO_CLASSES_SHOULD_USE_FIELD_INJECTION.check(ALL);
	}

	/** From the sources, because later modules have not been compiled yet. */
	@Test
	void everyPackageOfEveryModuleIsNullMarked() throws IOException {
		try (Stream<Path> files = Files.walk(Path.of(".."))) {
			assertThat(files.filter(MAIN_SOURCE::matches).map(Path::getParent).distinct()).isNotEmpty()
				.allSatisfy(
						(folder) -> assertThat(folder.resolve("package-info.java")).content().contains("@NullMarked"));
		}
	}

	private static JavaClasses classesBeside(Class<?>... types) {
		return new ClassFileImporter().importUrls(
				Arrays.stream(types).map((type) -> type.getProtectionDomain().getCodeSource().getLocation()).toList());
	}

}
