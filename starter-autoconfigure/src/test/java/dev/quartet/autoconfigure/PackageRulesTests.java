package dev.quartet.autoconfigure;

import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.sql.Timestamp;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.library.GeneralCodingRules;
import dev.quartet.Jobs;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.quartz.impl.jdbcjobstore.JobStoreSupport;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.equivalentTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

class PackageRulesTests {

	private static final String INTERNAL = "dev.quartet..internal..";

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
	void spiExposesNothingInternal() {
		assertThat(CORE.that(resideInAPackage("dev.quartet.spi"))).isNotEmpty()
			.allSatisfy((type) -> assertThat(typesExposedBy(type)).as("Types that %s exposes", type.getName())
				.noneMatch(resideInAPackage(INTERNAL)));
	}

	@Test
	void healthAndMetricsStayOutOfInternals() {
		noClasses().that()
			.resideInAPackage("dev.quartet.autoconfigure.observe")
			.should()
			.dependOnClassesThat()
			.resideInAPackage(INTERNAL)
			.check(ALL);
	}

	/** A payload may hold a Timestamp, which is only a value. */
	@ParameterizedTest
	@ValueSource(strings = { "definition", "schedule", "payload" })
	void definitionsSchedulesAndPayloadsKnowNoDatabase(String name) {
		noClasses().that()
			.resideInAPackage("dev.quartet.internal." + name)
			.should()
			.dependOnClassesThat(resideInAnyPackage("java.sql..", "javax.sql..", "org.springframework.jdbc..",
					"dev.quartet.internal.jdbc", "dev.quartet.internal.store")
				.and(not(equivalentTo(Timestamp.class))))
			.check(CORE);
	}

	@Test
	void onlyTheEngineKnowsTheCoexistencePackage() {
		classes().that()
			.resideInAPackage("dev.quartet.internal.coexistence")
			.should()
			.onlyHaveDependentClassesThat()
			.resideInAnyPackage("dev.quartet.internal.coexistence", "dev.quartet.internal.engine")
			.check(ALL);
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

	/** Returns the supertypes and all types in signatures, with their type arguments. */
	private static List<JavaClass> typesExposedBy(JavaClass type) {
		Stream<JavaClass> inSupertypes = Stream.concat(type.getSuperclass().stream(), type.getInterfaces().stream())
			.flatMap((parent) -> parent.getAllInvolvedRawTypes().stream());
		List<JavaMember> visible = type.getMembers()
			.stream()
			.filter((member) -> member.getModifiers().contains(JavaModifier.PUBLIC)
					|| member.getModifiers().contains(JavaModifier.PROTECTED))
			.toList();
		Stream<JavaClass> inSignatures = visible.stream().flatMap((member) -> member.getAllInvolvedRawTypes().stream());
		Stream<JavaClass> thrown = type.getCodeUnits()
			.stream()
			.filter(visible::contains)
			.flatMap((unit) -> unit.getExceptionTypes().stream());
		return Stream.of(inSupertypes, inSignatures, thrown).flatMap((types) -> types).toList();
	}

	private static JavaClasses classesBeside(Class<?>... types) {
		return new ClassFileImporter().importUrls(
				Arrays.stream(types).map((type) -> type.getProtectionDomain().getCodeSource().getLocation()).toList());
	}

}
