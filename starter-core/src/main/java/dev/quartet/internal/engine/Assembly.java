package dev.quartet.internal.engine;

import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;

import dev.quartet.internal.cluster.DatabaseClock;
import dev.quartet.internal.cluster.Heartbeat;
import dev.quartet.internal.cluster.Membership;
import dev.quartet.internal.cluster.NodeSettings;
import dev.quartet.internal.cluster.NotificationListener;
import dev.quartet.internal.cluster.Notifier;
import dev.quartet.internal.coexistence.AdoptedIndexes;
import dev.quartet.internal.coexistence.StockQuartz;
import dev.quartet.internal.coexistence.StockWatch;
import dev.quartet.internal.coexistence.Takeover;
import dev.quartet.internal.completion.BatchCompleter;
import dev.quartet.internal.completion.CompletionWriter;
import dev.quartet.internal.completion.ScheduleEffects;
import dev.quartet.internal.definition.JobCatalog;
import dev.quartet.internal.deploy.Fingerprints;
import dev.quartet.internal.deploy.Orphans;
import dev.quartet.internal.deploy.Reconciler;
import dev.quartet.internal.deploy.Updates;
import dev.quartet.internal.dispatch.ClaimBatch;
import dev.quartet.internal.dispatch.Claimer;
import dev.quartet.internal.dispatch.ClaimTransaction;
import dev.quartet.internal.dispatch.Dispatcher;
import dev.quartet.internal.dispatch.DueTime;
import dev.quartet.internal.dispatch.JobFilter;
import dev.quartet.internal.dispatch.ManualClaimer;
import dev.quartet.internal.dispatch.PrefetchBuffer;
import dev.quartet.internal.dispatch.SpringCrons;
import dev.quartet.internal.dispatch.TriggerAdvancer;
import dev.quartet.internal.dispatch.TriggerFirer;
import dev.quartet.internal.enqueue.JobQueue;
import dev.quartet.internal.enqueue.ResultWaiters;
import dev.quartet.internal.enqueue.RunChanges;
import dev.quartet.internal.enqueue.RunLookup;
import dev.quartet.internal.enqueue.RunCommands;
import dev.quartet.internal.execution.ActiveRun;
import dev.quartet.internal.execution.ActiveRuns;
import dev.quartet.internal.execution.JobDurations;
import dev.quartet.internal.execution.JobRunner;
import dev.quartet.internal.execution.RunStatusSync;
import dev.quartet.internal.execution.WorkerPool;
import dev.quartet.internal.history.HistoryPruner;
import dev.quartet.internal.history.HistoryRepository;
import dev.quartet.internal.jdbc.Blobs;
import dev.quartet.internal.jdbc.CallerTransactions;
import dev.quartet.internal.jdbc.Connections;
import dev.quartet.internal.jdbc.Database;
import dev.quartet.internal.jdbc.SerializedBlobs;
import dev.quartet.internal.manual.ManualDatabase;
import dev.quartet.internal.manual.ManualNode;
import dev.quartet.internal.manual.ManualStore;
import dev.quartet.internal.memory.BoundedHistory;
import dev.quartet.internal.memory.MemoryBlobs;
import dev.quartet.internal.memory.MemoryCleaner;
import dev.quartet.internal.migration.FormerTables;
import dev.quartet.internal.migration.Schema;
import dev.quartet.internal.operations.ActivityWriter;
import dev.quartet.internal.operations.JdbcClusterReader;
import dev.quartet.internal.operations.JdbcManualActions;
import dev.quartet.internal.payload.Json;
import dev.quartet.internal.recovery.CrashSuspects;
import dev.quartet.internal.recovery.RecoveryLoop;
import dev.quartet.internal.recovery.RunRescuer;
import dev.quartet.internal.recovery.ScheduleRewinder;
import dev.quartet.internal.recovery.SpentTriggerCleaner;
import dev.quartet.internal.store.CalendarRepository;
import dev.quartet.internal.store.Calendars;
import dev.quartet.internal.store.CancelledRuns;
import dev.quartet.internal.store.JobRepository;
import dev.quartet.internal.store.MemoryRunRepository;
import dev.quartet.internal.store.Pauses;
import dev.quartet.internal.store.Removals;
import dev.quartet.internal.store.RunRepository;
import dev.quartet.internal.store.RunWriter;
import dev.quartet.internal.store.StoredSchedule;
import dev.quartet.internal.store.TriggerRepository;
import dev.quartet.internal.store.TriggerWriter;
import dev.quartet.internal.support.BackgroundLoop;
import dev.quartet.internal.support.BackgroundLoops;
import dev.quartet.internal.support.SchedulerEvents;
import dev.quartet.spi.ClusterReader;
import dev.quartet.spi.LocalNode;
import dev.quartet.spi.ManualActions;
import dev.quartet.spi.SchedulerDriver;
import org.jspecify.annotations.Nullable;
import org.quartz.JobPersistenceException;
import org.quartz.spi.OperableTrigger;

/**
 * Creates the parts of a node, and gives each what it uses. Nothing runs until the loops
 * start.
 */
final class Assembly {

	/** The longest time between looks for work where no notifications arrive. */
	private static final Duration POLL_WITHOUT_LISTENING = Duration.ofMillis(250);

	/**
	 * A jump of the clock counts once it has lasted this many times the node's timeout.
	 */
	private static final int TIMEOUTS_PER_CLOCK_JUMP = 3;

	final BackgroundLoops loops = new BackgroundLoops();

	final ActiveRuns active = new ActiveRuns();

	final SchedulerEvents events = new SchedulerEvents();

	final StoredSchedule schedule;

	final Reconciler reconciler;

	final RunCommands runStore;

	final RunLookup lookup;

	final ResultWaiters waiters;

	final JobQueue queue;

	final Claimer claimer;

	final Dispatcher dispatcher;

	final JobRunner runner;

	final HistoryRepository history;

	final ClusterReader cluster;

	final ManualActions actions;

	final Supplier<LocalNode.Status> nodeStatus;

	final NodeLifecycle lifecycle;

	Consumer<OperableTrigger> beforeScheduling = (trigger) -> {
	};

	/** Prepares the tables, too. */
	Assembly(Connections connections, EngineSettings settings, JobCatalog catalog, Json json, Executor executor,
			int threads) throws SQLException, JobPersistenceException {
		NodeSettings node = settings.node;
		Database database = new Database((settings.driver != null) ? ManualDatabase.over(connections) : connections,
				settings.schedulerName, settings.tablePrefix);
		database.keepInterruptsWith(active::keepInterrupt);
		Schema schema = new Schema(database);
		if (settings.lookForFormerTables) {
			new FormerTables(database, catalog).refuseToLeaveBehind();
		}
		schema.prepare(settings.migrate);
		if (settings.application != null) {
			settings.application.register(database);
		}

		// The cluster
		Membership membership = new Membership(database, node);
		DatabaseClock clock = membership.clock();
		Notifier notifier = new Notifier(database, loops);
		NotificationListener listener = new NotificationListener(database, notifier);
		loops.add("listener", listener);
		Supplier<Duration> pollInterval = () -> listener.isListening() ? settings.pollInterval
				: Collections.min(List.of(settings.pollInterval, POLL_WITHOUT_LISTENING));
		StockQuartz stock = new StockQuartz(catalog);

		// The store
		Blobs blobs;
		RunRepository runs;
		if (database.isInMemory()) {
			MemoryBlobs shared = new MemoryBlobs(settings.classLoader);
			loops.add("memory-cleaner", new MemoryCleaner(database, shared));
			blobs = shared;
			runs = new MemoryRunRepository(blobs);
			this.history = (settings.driver != null) ? new HistoryRepository(shared) : new BoundedHistory(shared);
		}
		else {
			blobs = new SerializedBlobs(settings.useProperties, settings.classLoader);
			runs = RunRepository.of(database.dialect(), blobs, schema.hasAscendingPriorities());
			this.history = new HistoryRepository(blobs);
		}
		JobRepository jobs = new JobRepository(blobs, catalog);
		TriggerRepository triggers = TriggerRepository.of(database.dialect(), blobs);
		CalendarRepository calendarRows = new CalendarRepository(blobs);
		TriggerWriter triggerWriter = new TriggerWriter(blobs, jobs, triggers, calendarRows, stock, notifier);
		RunWriter runWriter = new RunWriter(runs, stock, notifier);
		Calendars calendars = new Calendars(calendarRows, triggers, triggerWriter, clock, settings.misfireThreshold);
		Pauses pauses = new Pauses(jobs, triggers, stock, notifier, clock);
		Removals removals = new Removals(jobs, triggers, new CancelledRuns(blobs, history, notifier, clock),
				events::jobDeleted);
		CallerTransactions transactions = new CallerTransactions(database, () -> guardOf(active.current(), membership));
		this.schedule = new StoredSchedule(transactions, jobs, triggers, triggerWriter, calendars, pauses, removals,
				stock);

		// Deploys
		Fingerprints fingerprints = new Fingerprints(blobs);
		this.reconciler = new Reconciler(database, membership, stock, fingerprints,
				new Updates(jobs, triggers, triggerWriter, calendars, removals, catalog, blobs),
				new Orphans(jobs, triggers, calendars, removals, fingerprints, notifier, settings.keepOrphans),
				settings.overwrite);

		// Execution and completion
		JobDurations durations = new JobDurations();
		this.runner = new JobRunner(events, catalog, active, durations, json, blobs, settings.hooks, node.oneShot());
		RunStatusSync status = new RunStatusSync(database, membership, active, loops);
		loops.add("watchdog", active::supervise);
		BatchCompleter completer = new BatchCompleter(
				database, membership, new CompletionWriter(membership, stock,
						new ScheduleEffects(jobs, triggers, removals), runWriter, history, notifier),
				stock, active, loops);

		// Dispatch
		CrashSuspects suspects = new CrashSuspects(active, clock, node.maxRecoveries());
		TriggerFirer firer = new TriggerFirer(blobs, calendarRows,
				new TriggerAdvancer(settings.misfireThreshold, new SpringCrons(catalog, membership)), suspects, history,
				notifier, stock, events, node);
		DueTime due = new DueTime(clock);
		JobFilter filter = new JobFilter(jobs, catalog, node.onlyJobs());
		ClaimBatch batch = new ClaimBatch(jobs, firer, runs, history, stock, active);
		ClaimTransaction claims = new ClaimTransaction(database, membership, runs, filter, batch, stock, due,
				pollInterval);
		PrefetchBuffer prefetched = new PrefetchBuffer(database, loops.failures());
		this.claimer = new Claimer(claims, due, prefetched, active, durations, completer, membership, loops.failures());
		this.dispatcher = new Dispatcher(claimer, prefetched, new WorkerPool(threads, executor, runner::run), due, node,
				loops);
		notifier.subscribe((notification) -> {
			due.noLaterThan(notification.dueAt());
			if (notification.cancels()) {
				status.lookForCancels();
			}
		});

		// Enqueueing
		this.lookup = new RunLookup(transactions, triggers, runs, history, clock);
		this.runStore = new RunCommands(transactions, runWriter, jobs, catalog, lookup,
				new RunChanges(triggers, removals, pauses, history, stock, notifier));
		this.waiters = new ResultWaiters(lookup, history, notifier, pollInterval, json, loops);
		this.queue = new JobQueue(runStore, lookup, catalog, json, settings.hooks, waiters, claimer::runOnly);

		// Recovery
		RunRescuer rescuer = new RunRescuer(membership, active, completer, suspects, stock, blobs, events);
		RecoveryLoop recovery = new RecoveryLoop(database, membership, rescuer, stock, notifier, loops);
		SpentTriggerCleaner cleaner = new SpentTriggerCleaner(database, membership, jobs, triggers, removals, loops);
		completer.onUnattended(() -> {
			recovery.wake();
			due.noLaterThan(0);
		});
		BackgroundLoop rewinder = loops.add("schedule-rewinder",
				new ScheduleRewinder(database, membership, triggers, triggerWriter, stock));
		clock.onJumps(node.timeout().multipliedBy(TIMEOUTS_PER_CLOCK_JUMP), () -> {
			due.noLaterThan(0);
			rewinder.wake();
		});

		// History and operations
		if (!node.oneShot()) {
			loops.add("history", new HistoryPruner(database, membership, history, settings.retention));
		}
		ActivityWriter activity = new ActivityWriter(database, membership, history, catalog, loops);
		this.cluster = new JdbcClusterReader(transactions, schedule, lookup, triggers, history, blobs);
		this.actions = new JdbcManualActions(transactions, schedule, queue, runWriter, clock);
		this.nodeStatus = () -> new LocalNode.Status(membership.isClustered(), membership.lease().isValid(),
				claims.isHeldByOtherKinds(), loops.stopped(), loops.stalled());

		// What follows the cluster's members
		StockWatch stockWatch = new StockWatch(database, membership, stock,
				new Takeover(membership, stock, triggers, pauses), notifier, loops);
		stockWatch.start();
		List<Runnable> onNewMembers = new ArrayList<>(List.of(recovery::wake, () -> due.noLaterThan(0),
				loops.add("declarations", reconciler)::wake, loops.add("stock-quartz", stockWatch)::wake));
		if (settings.migrate && !node.oneShot()) {
			onNewMembers.add(loops.add("indexes", new AdoptedIndexes(database))::wake);
		}
		loops.add("check-in", new Heartbeat(database, membership, (roster) -> {
			loops.failures().answered();
			if (!roster.silent().isEmpty()) {
				recovery.evict(roster.silent());
			}
			if (roster.hasCancels()) {
				status.lookForCancels();
			}
			if (roster.changed()) {
				onNewMembers.forEach(Runnable::run);
			}
		}));
		this.lifecycle = new NodeLifecycle(membership, notifier, reconciler, dispatcher, claimer, active, rescuer,
				loops);
		lifecycle.onActivation(recovery::activate, cleaner::activate);
		lifecycle.beforeLeaving(stockWatch::finish, activity::finish);
		schedule.setLifecycle(lifecycle);

		// The test kit
		SchedulerDriver driver = settings.driver;
		if (driver != null) {
			ManualNode manual = new ManualNode(driver, database,
					new ManualStore(jobs, triggers, calendarRows, triggerWriter, removals),
					new ManualClaimer(database, membership, runs, filter, batch, active, completer), runner, lookup,
					catalog, json);
			loops.keepOnly(ManualNode.LOOPS);
			clock.replaceWith(driver::now);
			queue.beforeScheduling(manual::beforeScheduling);
			this.beforeScheduling = manual::beforeScheduling;
			driver.connect(manual);
		}
	}

	/**
	 * A job's own calls to the scheduler are refused once its run belongs to other nodes.
	 */
	private static CallerTransactions.@Nullable Guard guardOf(@Nullable ActiveRun run, Membership membership) {
		return (run != null) ? () -> membership.confirm(run.lease()) : null;
	}

}
