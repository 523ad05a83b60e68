package dev.quartet.once;

import java.util.List;

import dev.quartet.Outcome;
import dev.quartet.RunHandle;
import dev.quartet.autoconfigure.TestApps;
import dev.quartet.backlog.Store;
import dev.quartet.testbed.TestMySql;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.Id;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import org.springframework.boot.persistence.autoconfigure.EntityScan;
import org.springframework.orm.jpa.SharedEntityManagerCreator;

import static org.assertj.core.api.Assertions.assertThat;

class OwnTransactionTests {

	abstract static class InTheSchedulersDatabase extends OwnTransactionContract {

		@AfterEach
		void noRecordOutlastsItsAttempt() {
			Branch.patiently().untilAsserted(() -> assertThat(node.commitRows()).isZero());
		}

	}

	@Nested
	class OnPostgres extends InTheSchedulersDatabase {

		@Override
		TestApps.App app(TestApps apps) {
			return apps.app();
		}

		@Test
		void commitThatTheDatabaseRefusesIsRetried() {
			node.sql.execute("CREATE TABLE seat (number integer UNIQUE DEFERRABLE INITIALLY DEFERRED)");
			RunHandle run = book((context) -> node.sql.update("INSERT INTO seat VALUES (1), (?)", context.attempt()));
			assertEnded(run.id(), List.of(Outcome.FAILED, Outcome.SUCCEEDED), 2);
		}

	}

	@Nested
	@Tag("extended")
	class WithJpa extends InTheSchedulersDatabase {

		@Override
		TestApps.App app(TestApps apps) {
			return apps.app(Entities.class).including("Jpa");
		}

		@Test
		void flushThatFailsInTheCommitIsRetried() {
			node.sql.execute("CREATE TABLE seat (number integer PRIMARY KEY); INSERT INTO seat VALUES (1)");
			EntityManager entities = SharedEntityManagerCreator
				.createSharedEntityManager(node.context.getBean(EntityManagerFactory.class));
			RunHandle run = book((context) -> {
				entities.persist(new Seat(context.attempt()));
				return null;
			});
			assertEnded(run.id(), List.of(Outcome.FAILED, Outcome.SUCCEEDED), 2);
			assertThat(node.sql.queryForList("SELECT number FROM seat", Integer.class)).containsExactlyInAnyOrder(1, 2);
		}

	}

	@Nested
	@Tag("extended")
	class OnMariaDb extends InTheSchedulersDatabase {

		@Override
		TestApps.App app(TestApps apps) {
			return Store.MARIADB.app(apps);
		}

	}

	@Nested
	@Tag("extended")
	class OnMySql extends InTheSchedulersDatabase {

		@Override
		TestApps.App app(TestApps apps) {
			return apps.withoutDatabase().with(TestMySql.newDatabase().properties());
		}

	}

	@Nested
	@Tag("extended")
	class OnH2 extends InTheSchedulersDatabase {

		@Override
		TestApps.App app(TestApps apps) {
			return Store.H2.app(apps);
		}

	}

	@Nested
	@Tag("extended")
	class InMemory extends OwnTransactionContract {

		@Override
		TestApps.App app(TestApps apps) {
			return apps.app().with("spring.quartz.job-store-type=memory");
		}

	}

	@EntityScan
	static class Entities {

	}

	@Entity(name = "Seat")
	static class Seat {

		@Id
		int number;

		Seat() {
		}

		Seat(int number) {
			this.number = number;
		}

	}

}
