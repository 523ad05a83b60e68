package dev.quartet.internal.store;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.Callable;

import dev.quartet.testbed.TestPostgres;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.RandomDistribution;
import net.jqwik.api.Tag;
import net.jqwik.api.lifecycle.AfterContainer;
import net.jqwik.api.lifecycle.BeforeContainer;
import org.quartz.simpl.RAMJobStore;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Applies random operations to this store and to Quartz's {@link RAMJobStore}, and
 * compares every answer and, after each, all that the stores hold.
 * <p>
 * {@link ReferenceStore} lists the intended differences that can be modelled. These
 * others are kept out of the operations, and {@link JobStoreContract} has cases for them:
 * <ul>
 * <li>Nothing is acquired ahead of its time, so that a dead node delays nothing.
 * <li>Acquiring also fires, in one transaction. A released trigger comes back as a queued
 * run for the same time.
 * <li>A misfire instruction applies at the claim and not at the resume, because only the
 * claim goes by the database's clock.
 * <li>A changed calendar keeps a due time that it allows. Quartz would drop that run.
 * <li>A trigger that is reset from ERROR is paused if its job was paused meanwhile, which
 * RAMJobStore does not remember.
 * <li>Job data is written back only if the run changed it, as in the JDBC store.
 * </ul>
 */
@Tag("slow")
class RamComparisonTests {

	private static TestDatabase database;

	@BeforeContainer
	static void openDatabase() {
		database = new TestDatabase(TestPostgres.newDatabase());
	}

	@AfterContainer
	static void closeDatabase() {
		database.close();
	}

	@Property(seed = "2718", tries = 50)
	void storeAnswersAsQuartzsOwnDoes(@ForAll("operations") List<Operation> operations) throws Exception {
		try (TestCluster cluster = new TestCluster(database)) {
			compare(cluster, operations, () -> true);
		}
	}

	/** There a rewritten trigger is ready only just after the commit. */
	@Property(seed = "3141", tries = 20)
	void storeAnswersTheSameWhereStockQuartzHasRun(@ForAll("operations") List<Operation> operations) throws Exception {
		try (TestCluster cluster = new TestCluster(database)) {
			cluster.node().scheduler().shutdown();
			Stock.hasRun(cluster);
			compare(cluster, operations, () -> cluster.rows("TRIGGERS t", """
					trigger_state = 'BLOCKED' AND NOT EXISTS (SELECT FROM QRTZ_FIRED_TRIGGERS f WHERE is_nonconcurrent
					AND (f.sched_name, f.job_group, f.job_name) = (t.sched_name, t.job_group, t.job_name))""") == 0);
		}
	}

	private static void compare(TestCluster cluster, List<Operation> operations, Callable<Boolean> ready)
			throws Exception {
		Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS);
		StoreDriver ours = new StoreDriver(cluster.node().store(), now);
		StoreDriver reference = new StoreDriver(new ReferenceStore(), now);
		for (Operation operation : operations) {
			assertThat(ours.apply(operation)).as("the answer to %s", operation).isEqualTo(reference.apply(operation));
			assertThat(ours.contents()).as("the contents after %s", operation).isEqualTo(reference.contents());
			TestCluster.eventually().until(ready);
		}
		ours.completeAll();
		reference.completeAll();
		assertThat(ours.contents()).isEqualTo(reference.contents());
	}

	@Provide
	Arbitrary<List<Operation>> operations() {
		return Operation.any().list().ofMaxSize(80).withSizeDistribution(RandomDistribution.uniform());
	}

}
