package dev.quartet.sample;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.quartet.dashboard.DashboardProperties;
import dev.quartet.test.TestScheduler;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

/**
 * The rules for the optional modules. Only the sample has them all on its class path.
 */
class ModuleRulesTests {

	@ParameterizedTest
	@ValueSource(classes = { DashboardProperties.class, TestScheduler.class })
	void optionalModuleStaysOutOfTheInternalsOfCoreAndStarter(Class<?> inModule) {
		noClasses().should()
			.dependOnClassesThat()
			.resideInAnyPackage("dev.quartet.internal..", "dev.quartet.autoconfigure.internal..")
			.check(classesBeside(inModule));
	}

	@Test
	void dashboardsPackagesFormNoCycles() {
		slices().matching("dev.quartet.(**)").should().beFreeOfCycles().check(classesBeside(DashboardProperties.class));
	}

	private static JavaClasses classesBeside(Class<?> type) {
		return new ClassFileImporter().importUrl(type.getProtectionDomain().getCodeSource().getLocation());
	}

}
