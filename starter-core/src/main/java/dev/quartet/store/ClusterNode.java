package dev.quartet.store;

import java.security.Guard;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

import dev.quartet.cluster.Broadcaster;
import dev.quartet.cluster.CheckIn;
import dev.quartet.cluster.Membership;
import dev.quartet.cluster.NewsListener;
import dev.quartet.deploy.Reconciler;
import dev.quartet.execution.ActiveRun;
import dev.quartet.execution.Execution;
import dev.quartet.firing.Node;
import dev.quartet.firing.Signals;
import dev.quartet.firing.StockWatch;
import dev.quartet.firing.Worker;
import dev.quartet.history.Pruner;
import dev.quartet.jdbc.AdoptedIndexes;
import dev.quartet.jdbc.Blobs;
import dev.quartet.jdbc.Calls;
import dev.quartet.jdbc.Connections;
import dev.quartet.jdbc.Database;
import dev.quartet.jdbc.Schema;
import dev.quartet.rows.Tables;
import dev.quartet.support.BackgroundLoop;
import dev.quartet.support.BackgroundLoops;
import dev.quartet.support.FailureLog;
import dev.quartet.support.Text;
import org.jspecify.annotations.Nullable;
import org.quartz.JobPersistenceException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Assembles a node, and takes it into and out of the cluster.
 */
public final class ClusterNode {

	private static final Logger logger = LoggerFactory.getLogger(ClusterNode.class);

	private static final Duration LAST_WRITES = Duration.ofSeconds(3);

	private final Node node;

	private final BackgroundLoops loops;

	private final Calls calls;

	private final NewsListener listener;

	private final Worker worker;

	private final Reconciler reconciler;

	private final List<Runnable> lastWrites = new CopyOnWriteArrayList<>();

	private volatile boolean joined;

	/** Prepares the tables and the parts. Nothing runs until {@link #join}. */
	public ClusterNode(Connections connections, StoreSettings settings, Execution execution, BackgroundLoops loops,
			ClassLoader classLoader) throws SQLException, JobPersistenceException {
		Database database = new Database(connections, settings.schedulerName(), settings.tablePrefix());
		new Schema(database).prepare(settings.migrate());
		if (settings.application() != null) {
			settings.application().register(database);
		}
		Membership membership = new Membership(database, settings.node());
		Broadcaster broadcaster = new Broadcaster(database, loops);
		Signals signals = new Signals();
		Tables tables = Tables.create(new Blobs(settings.useProperties(), classLoader), execution.catalog(),
				broadcaster, membership.clock(), settings.firing().misfireThreshold(), signals::jobDeleted);
		this.node = new Node(database, membership, broadcaster, tables, execution, signals, settings.firing());
		this.loops = loops;
		this.calls = new Calls(database, () -> guardOf(execution, membership));
		this.listener = new NewsListener(database, broadcaster);
		this.worker = new Worker(node, listener::isListening, loops);
		this.reconciler = new Reconciler(node, settings.deploy());
		StockWatch stock = new StockWatch(node, loops);
		stock.look();
		BackgroundLoop watch = loops.add("stock-quartz", stock);
		lastWrites.add(stock::finish);
		List<BackgroundLoop> followers = new ArrayList<>(List.of(loops.add("declarations", reconciler), watch));
		if (settings.migrate() && !execution.single()) {
			followers.add(loops.add("indexes", new AdoptedIndexes(database)));
		}
		loops.add("check-in", new CheckIn(database, membership, onRoster(worker, followers, loops.failures())));
		loops.add("listener", listener);
		if (!execution.single()) {
			loops.add("history", new Pruner(database, membership, settings.retention()));
		}
	}

	public Node parts() {
		return node;
	}

	public Calls calls() {
		return calls;
	}

	public Worker worker() {
		return worker;
	}

	/** Adds a write that needs the membership, for when the loops have stopped. */
	public void beforeLeaving(Runnable write) {
		lastWrites.add(write);
	}

	Reconciler reconciler() {
		return reconciler;
	}

	Duration pollInterval() {
		return node.settings().pollInterval(listener.isListening());
	}

	void join() throws SQLException, JobPersistenceException, InterruptedException {
		node.membership().join();
		joined = true;
		loops.start();
	}

	/** Stays a member, and stores endings, for as long as jobs are still running. */
	void leave() {
		node.execution().runs().afterLastRun(this::leaveNow);
	}

	/**
	 * Stores the last endings and leaves. With runs still in its hands, the node lets its
	 * membership run out instead, so that peers take them only once the process is gone.
	 */
	private void leaveNow() {
		if (!joined) {
			return;
		}
		worker.standBy();
		worker.awaitSettled(LAST_WRITES);
		loops.stop();

		Collection<ActiveRun> left = node.execution().runs().all();
		if (!left.isEmpty() || !node.membership().lease().isValid()) {
			logger.warn("This node stops with {} runs not wound up; peers take over when its membership runs out",
					left.size());
			return;
		}
		// In an outage the pool would wait far longer for a connection.
		Thread farewell = new Thread(this::signOff, "quartet-leave");
		farewell.setDaemon(true);
		farewell.start();
		try {
			farewell.join(LAST_WRITES.toMillis());
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
		}
		farewell.interrupt();
	}

	private void signOff() {
		lastWrites.forEach(Runnable::run);
		try {
			node.membership().leave();
			node.broadcaster().flush();
		}
		catch (SQLException | JobPersistenceException ex) {
			logger.warn("This node could not leave the cluster, so its membership will run out: {}", Text.oneLine(ex));
		}
	}

	/** A job's own calls to the scheduler are refused once its run belongs to others. */
	private static Calls.@Nullable Guard guardOf(Execution execution, Membership membership) {
		ActiveRun run = execution.runs().current();
		return (run != null) ? () -> membership.confirm(run.lease()) : null;
	}

	private static Consumer<CheckIn.Roster> onRoster(Worker worker, List<BackgroundLoop> followers,
			FailureLog failures) {
		return (roster) -> {
			failures.answered();
			if (worker.observe(roster)) {
				followers.forEach(BackgroundLoop::wake);
			}
		};
	}

}
