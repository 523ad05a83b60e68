package dev.quartet.engine;

import java.sql.SQLException;
import java.time.Duration;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

import dev.quartet.cluster.NodeSettings;
import dev.quartet.execution.Execution;
import dev.quartet.execution.JobThreads;
import dev.quartet.execution.MethodJob;
import dev.quartet.execution.PayloadTriggers;
import dev.quartet.execution.Stop;
import dev.quartet.history.Retention;
import dev.quartet.jdbc.Connections;
import dev.quartet.operations.Operations;
import dev.quartet.queue.JobQueue;
import dev.quartet.queue.Waiters;
import dev.quartet.store.ClusterNode;
import dev.quartet.store.ClusteredJobStore;
import dev.quartet.store.MemoryJobStore;
import dev.quartet.store.QuartetStore;
import dev.quartet.store.StoreSettings;
import dev.quartet.support.BackgroundLoops;
import org.jspecify.annotations.Nullable;
import org.quartz.Scheduler;
import org.quartz.SchedulerConfigException;
import org.quartz.SchedulerException;
import org.quartz.SchedulerFactory;
import org.quartz.core.JobRunShell;
import org.quartz.core.JobRunShellFactory;
import org.quartz.core.QuartzScheduler;
import org.quartz.core.QuartzSchedulerResources;
import org.quartz.impl.StdSchedulerFactory;
import org.quartz.listeners.SchedulerListenerSupport;
import org.quartz.simpl.RAMJobStore;
import org.quartz.simpl.SimpleClassLoadHelper;
import org.quartz.simpl.ZeroSizeThreadPool;
import org.quartz.spi.ClassLoadHelper;
import org.quartz.spi.OperableTrigger;
import org.quartz.spi.SchedulerSignaler;
import org.quartz.spi.TriggerFiredBundle;

import org.springframework.scheduling.SchedulingException;

/**
 * One scheduler with everything that Quartet adds to it.
 */
public final class Engine {

	/** How long an interrupted job gets to return before the node goes on without it. */
	public static final Duration STOP_TIME = Duration.ofSeconds(2);

	private final Execution execution;

	private final BackgroundLoops loops;

	private final QuartetStore store;

	private final Waiters waiters;

	private final JobQueue jobs;

	private final Operations operations;

	private Consumer<OperableTrigger> beforeScheduling = (trigger) -> {
	};

	private @Nullable QuartzScheduler quartz;

	private @Nullable JobRunShellFactory shells;

	private Engine(Execution execution, BackgroundLoops loops, QuartetStore store, NodeSettings node) {
		this.execution = execution;
		this.loops = loops;
		this.store = store;
		this.waiters = new Waiters(store.runs(), execution.json(), loops);
		this.jobs = new JobQueue(store.runs(), store, execution, waiters);
		this.operations = Operations.of(store, node, execution, loops);
		loops.add("watchdog", execution.runs()::supervise);
	}

	/** Creates a node of a cluster, and migrates the tables if the settings allow it. */
	public static Engine clustered(Connections connections, StoreSettings settings, Execution execution,
			ClassLoader classLoader) throws SchedulerException {
		try {
			BackgroundLoops loops = new BackgroundLoops();
			return new Engine(execution, loops,
					new ClusteredJobStore(new ClusterNode(connections, settings, execution, loops, classLoader)),
					settings.node());
		}
		catch (SQLException ex) {
			throw new SchedulerConfigException("The scheduler's database could not be prepared: " + ex.getMessage(),
					ex);
		}
	}

	public static Engine withStore(StoreFactory stores, NodeSettings node, Execution execution) {
		BackgroundLoops loops = new BackgroundLoops();
		Engine engine = new Engine(execution, loops, stores.create(node, execution, loops), node);
		engine.beforeScheduling = stores::beforeScheduling;
		return engine;
	}

	public static Engine inMemory(NodeSettings node, @Nullable Duration misfireThreshold, Retention retention,
			Execution execution) {
		BackgroundLoops loops = new BackgroundLoops();
		MemoryJobStore store = new MemoryJobStore(node, execution, loops);
		store.keepHistoryFor(retention);
		if (misfireThreshold != null) {
			store.setMisfireThreshold(misfireThreshold.toMillis());
		}
		return new Engine(execution, loops, store, node);
	}

	/**
	 * Returns the factory of this engine's scheduler. Call {@link #open} once it has made
	 * it.
	 * @param properties Quartz's properties, apart from those of the store and the pool
	 * @param threads how many jobs run at once
	 * @param executor gives the jobs their threads
	 */
	public SchedulerFactory factory(Properties properties, int threads, Executor executor) throws SchedulerException {
		Properties all = new Properties();
		all.putAll(properties);
		// Quartz's factory can only make parts by class name. These stand-ins are swapped
		// below.
		all.setProperty(StdSchedulerFactory.PROP_THREAD_POOL_CLASS, ZeroSizeThreadPool.class.getName());
		all.setProperty(StdSchedulerFactory.PROP_JOB_STORE_CLASS, Unused.class.getName());
		all.setProperty(StdSchedulerFactory.PROP_SCHED_MAX_BATCH_SIZE, String.valueOf(threads));
		return new StdSchedulerFactory(all) {
			@Override
			protected Scheduler instantiate(QuartzSchedulerResources resources, QuartzScheduler made) {
				quartz = made;
				Scheduler scheduler = new ClusterScheduler(made, store,
						new PayloadTriggers(execution.catalog(), execution.json()), beforeScheduling);
				resources.setJobStore(store);
				resources.setThreadPool(new JobThreads(threads, executor, (wait) -> windUp(wait, resources)));
				shells = execution.shells(scheduler);
				resources.setJobRunShellFactory(shells);
				return scheduler;
			}
		};
	}

	/** Joins the cluster and starts the background duties. */
	public void open() throws SchedulerException {
		QuartzScheduler made = Objects.requireNonNull(quartz, "The factory has not made its scheduler");
		made.addInternalSchedulerListener(new SchedulerListenerSupport() {
			@Override
			public void schedulerShutdown() {
				waiters.close();

			}
		});
		try {
			store.initialize(new SimpleClassLoadHelper(), made.getSchedulerSignaler());
		}
		catch (SchedulerException | RuntimeException ex) {
			made.shutdown();
			throw ex;
		}
	}

	/**
	 * Interrupts the jobs that have outlasted the scheduler's shutdown, and returns once
	 * the node has stopped. Call it before the database's connections are closed.
	 */
	public void close() {
		execution.runs().completeShutdown(STOP_TIME);
	}

	/** Runs an attempt that the caller has taken from the store, as a worker would. */
	public void runOnThisThread(TriggerFiredBundle fired) {
		try {
			JobRunShell shell = Objects.requireNonNull(shells).createJobRunShell(fired);
			shell.initialize(quartz);
			shell.run();
		}
		catch (SchedulerException ex) {
			throw new SchedulingException("The run could not be started", ex);
		}
	}

	public JobQueue jobs() {
		return jobs;
	}

	public Operations operations() {
		return operations;
	}

	public QuartetStore store() {
		return store;
	}

	public Execution execution() {
		return execution;
	}

	public BackgroundLoops loops() {
		return loops;
	}

	/** Quartz itself has interrupted the jobs that are an {@code InterruptableJob}. */
	private void windUp(boolean waitForJobs, QuartzSchedulerResources settings) {
		if (waitForJobs ? settings.isInterruptJobsOnShutdownWithWait() : settings.isInterruptJobsOnShutdown()) {
			execution.runs()
				.all()
				.stream()
				.filter((run) -> run.bundle().getJobDetail().getJobClass() == MethodJob.class)
				.forEach((run) -> run.stop(Stop.SHUTDOWN));
		}
		if (waitForJobs) {
			execution.runs().awaitFinished();
		}
	}

	/** A stand-in that, unlike its superclass, does not announce itself in the log. */
	public static final class Unused extends RAMJobStore {

		@Override
		public void initialize(ClassLoadHelper loadHelper, SchedulerSignaler signaler) {
		}

	}

}
