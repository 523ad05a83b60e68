package dev.quartet.internal.store;

import java.util.concurrent.Callable;

import dev.quartet.testbed.Database;
import org.quartz.JobDetail;

/** Runs one job and counts its runs, in whatever class loader it is given to. */
public final class NodeOnH2 implements Callable<Integer> {

	@Override
	public Integer call() throws Exception {
		Class.forName("org.h2.Driver");
		try (TestDatabase database = new TestDatabase(new Database("jdbc:h2:mem:alone", "sa", ""));
				TestCluster cluster = new TestCluster(database)) {
			JobDetail job = Samples.job("report");
			cluster.startedNode().scheduler().scheduleJob(job, Samples.once("now", job));
			return cluster.ledger().awaitRuns(1).size();
		}
	}

}
