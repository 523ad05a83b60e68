package dev.quartet.internal.engine;

import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;

import dev.quartet.internal.cluster.DatabaseClock;
import dev.quartet.internal.cluster.Heartbeat;
import dev.quartet.internal.cluster.Membership;
import dev.quartet.internal.cluster.NodeSettings;
import dev.quartet.internal.cluster.NotificationListener;
import dev.quartet.internal.cluster.Notifier;
import dev.quartet.internal.cluster.ShardNodes;
import dev.quartet.internal.cluster.WakeOrder;
import dev.quartet.internal.coexistence.AdoptedIndexes;
import dev.quartet.internal.coexistence.OtherNodes;
import dev.quartet.internal.coexistence.OtherNodesWatch;
import dev.quartet.internal.coexistence.RunMover;
import dev.quartet.internal.coexistence.StandInRepair;
import dev.quartet.internal.coexistence.Takeover;
import dev.quartet.internal.completion.BatchCompleter;
import dev.quartet.internal.completion.CompletionWriter;
import dev.quartet.internal.completion.FailureAlerts;
import dev.quartet.internal.completion.FailureDetails;
import dev.quartet.internal.completion.ScheduleEffects;
import dev.quartet.internal.completion.Successors;
import dev.quartet.internal.definition.JobCatalog;
import dev.quartet.internal.deploy.Fingerprints;
import dev.quartet.internal.deploy.Orphans;
import dev.quartet.internal.deploy.Reconciler;
import dev.quartet.internal.deploy.Updates;
import dev.quartet.internal.dispatch.ClaimFence;
import dev.quartet.internal.dispatch.ClaimSlots;
import dev.quartet.internal.dispatch.Claimer;
import dev.quartet.internal.dispatch.Dispatcher;
import dev.quartet.internal.dispatch.DueTriggers;
import dev.quartet.internal.dispatch.FairShares;
import dev.quartet.internal.dispatch.JobFilter;
import dev.quartet.internal.dispatch.LaneBatch;
import dev.quartet.internal.dispatch.Lanes;
import dev.quartet.internal.dispatch.LimitedBatch;
import dev.quartet.internal.dispatch.ManualClaimer;
import dev.quartet.internal.dispatch.PartitionMover;
import dev.quartet.internal.dispatch.QueueClaimer;
import dev.quartet.internal.dispatch.QueuedFirings;
import dev.quartet.internal.dispatch.ReservedRuns;
import dev.quartet.internal.dispatch.SequenceTurns;
import dev.quartet.internal.dispatch.SpringCrons;
import dev.quartet.internal.dispatch.ThreadReserve;
import dev.quartet.internal.dispatch.TriggerAdvancer;
import dev.quartet.internal.dispatch.TriggerBatch;
import dev.quartet.internal.dispatch.TriggerClaimer;
import dev.quartet.internal.dispatch.TriggerFirer;
import dev.quartet.internal.execution.ActiveRun;
import dev.quartet.internal.execution.ActiveRuns;
import dev.quartet.internal.execution.CommitWriter;
import dev.quartet.internal.execution.JobDurations;
import dev.quartet.internal.execution.JobRunner;
import dev.quartet.internal.execution.RunStatusSync;
import dev.quartet.internal.execution.WorkerPool;
import dev.quartet.internal.history.HistoryRepository;
import dev.quartet.internal.jdbc.Blobs;
import dev.quartet.internal.jdbc.CallerTransactions;
import dev.quartet.internal.jdbc.Connections;
import dev.quartet.internal.jdbc.Database;
import dev.quartet.internal.limit.HeldTimes;
import dev.quartet.internal.limit.Limiter;
import dev.quartet.internal.log.NodeLogs;
import dev.quartet.internal.manual.ManualDatabase;
import dev.quartet.internal.manual.ManualNode;
import dev.quartet.internal.manual.ManualStore;
import dev.quartet.internal.migration.FormerTables;
import dev.quartet.internal.migration.Schema;
import dev.quartet.internal.payload.Json;
import dev.quartet.internal.recovery.CrashSuspects;
import dev.quartet.internal.recovery.RecoveryLoop;
import dev.quartet.internal.recovery.RunRescuer;
import dev.quartet.internal.recovery.ScheduleRewinder;
import dev.quartet.internal.recovery.SpentTriggerCleaner;
import dev.quartet.internal.recovery.UnattendedAttempts;
import dev.quartet.internal.run.QueuedRun;
import dev.quartet.internal.store.JobRepository;
import dev.quartet.internal.store.Removals;
import dev.quartet.internal.store.RunRepository;
import dev.quartet.internal.store.StoredSchedule;
import dev.quartet.internal.store.TriggerRepository;
import dev.quartet.internal.support.BackgroundLoop;
import dev.quartet.internal.support.BackgroundLoops;
import dev.quartet.internal.support.SchedulerEvents;
import dev.quartet.spi.LocalNode;
import dev.quartet.spi.SchedulerDriver;
import org.jspecify.annotations.Nullable;
import org.quartz.JobKey;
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

	final JobsAssembly api;

	final Dispatcher dispatcher;

	final JobRunner runner;

	final HeldTimes heldTimes;

	final HistoryRepository history;

	final OperationsAssembly operations;

	final NodeLogs logs;

	final Supplier<LocalNode.Status> nodeStatus;

	final NodeLifecycle lifecycle;

	private final QueueClaimer queueClaimer;

	Consumer<OperableTrigger> beforeScheduling = (trigger) -> {
	};

	/** Prepares the tables, too. */
	Assembly(Connections connections, EngineSettings settings, JobCatalog catalog, Json json, Executor executor,
			int threads) throws SQLException, JobPersistenceException {
		NodeSettings node = settings.node;
		Database database = new Database((settings.driver != null) ? ManualDatabase.over(connections) : connections,
				settings.schedulerName, settings.tablePrefix);
		database.keepInterruptsWith(active::keepInterrupt);
		if (settings.lookForFormerTables) {
			new FormerTables(database, catalog).refuseToLeaveBehind();
		}
		new Schema(database).prepare(settings.migrate);
		if (settings.application != null) {
			settings.application.register(database);
		}

		// The cluster
		Membership membership = new Membership(database, node);
		DatabaseClock clock = membership.clock();
		WakeOrder wakeOrder = new WakeOrder(node.id());
		Notifier notifier = new Notifier(database, wakeOrder, loops);
		NotificationListener listener = new NotificationListener(database, notifier);
		loops.add("listener", listener);
		Supplier<Duration> pollInterval = () -> listener.isListening() ? settings.pollInterval
				: Collections.min(List.of(settings.pollInterval, POLL_WITHOUT_LISTENING));
		OtherNodes others = new OtherNodes(catalog);

		// The store
		StoreAssembly store = new StoreAssembly(database, settings, catalog, others, notifier, clock, events, loops);
		JobRepository jobs = store.jobs;
		TriggerRepository triggers = store.triggers;
		RunRepository runs = store.runs;
		Removals removals = store.removals;
		Blobs blobs = store.blobs;
		this.history = store.history;
		CallerTransactions transactions = new CallerTransactions(database, () -> guardOf(active.current(), membership));
		this.schedule = new StoredSchedule(transactions, jobs, triggers, store.triggerWriter, store.calendars,
				store.pauses, removals, others);

		// Deploys
		Fingerprints fingerprints = new Fingerprints(blobs);
		this.reconciler = new Reconciler(database, membership, others, fingerprints,
				new Updates(jobs, triggers, store.triggerWriter, store.calendars, removals, catalog, blobs),
				new Orphans(jobs, triggers, store.calendars, removals, fingerprints, notifier, settings.keepOrphans),
				settings.overwrite);

		// Limits
		Limiter limiter = new Limiter(catalog, clock, node.id(), settings.driver != null);
		this.heldTimes = new HeldTimes(catalog, clock);
		PartitionMover partitions = new PartitionMover(database, membership, catalog, notifier, loops);
		BackgroundLoop turns = loops.add("sequences",
				new SequenceTurns(database, membership, store.sequences, catalog));
		store.sequences.onChange(turns::wake);

		// Enqueueing
		this.api = new JobsAssembly(store, transactions, membership, json, settings.hooks, limiter, active,
				pollInterval, this::runOnly, loops);
		BackgroundLoop waker = loops.add("workflows", api.waker);
		store.waits.onChange(waker::wake);

		// Execution and completion
		this.logs = new NodeLogs(database, membership, active, catalog, api.lookup, settings.logLimits,
				settings.retention, loops);
		history.onPruned(logs::pruned);
		ToIntFunction<JobKey> maxRecoveries = (job) -> catalog.recoveriesOf(job, node.maxRecoveries());
		JobDurations durations = new JobDurations(maxRecoveries);
		this.runner = new JobRunner(events, catalog, active, durations, json, new FailureDetails(database, history),
				blobs, settings.hooks, api.contexts.andThen(logs::connect), api.shardParents,
				new CommitWriter(transactions, membership), node.oneShot());
		RunStatusSync status = new RunStatusSync(database, membership, active, loops);
		loops.add("watchdog", active::supervise);
		CompletionWriter completions = new CompletionWriter(membership, others,
				new ScheduleEffects(jobs, triggers, removals), runs, store.runWriter,
				new Successors(store.keys, store.sequences, store.waits), limiter,
				new FailureAlerts(catalog, json, jobs, store.runWriter, clock), history, notifier);

		BatchCompleter completer = new BatchCompleter(database, membership, completions, others, active, maxRecoveries,
				loops);

		// Dispatch
		CrashSuspects suspects = new CrashSuspects(active, clock, maxRecoveries);
		JobFilter filter = new JobFilter(jobs, catalog, node);
		ClaimFence fence = new ClaimFence(database, membership, others, active);
		ThreadReserve reserve = new ThreadReserve(database, store.dueTriggers, filter);
		FairShares shares = new FairShares();
		LimitedBatch laneBatch = new LimitedBatch(new LaneBatch(jobs, runs, suspects, others, events, catalog, node),
				runs, limiter, heldTimes);
		QueuedFirings queuedFirings = new QueuedFirings(catalog, filter, limiter, store.runWriter, triggers);
		this.queueClaimer = new QueueClaimer(
				fence, membership, new Lanes(database, clock, filter, partitions,
						new ClaimSlots(database, clock::now, wakeOrder::size), pollInterval, loops),
				laneBatch, filter, catalog, durations, reserve, shares);
		TriggerFirer firer = new TriggerFirer(blobs, store.calendarRows,
				new TriggerAdvancer(settings.misfireThreshold, new SpringCrons(catalog, membership)), suspects,
				queuedFirings, history, notifier, events, node);
		TriggerBatch triggerBatch = new TriggerBatch(jobs, firer, store.dueTriggers, runs, queuedFirings, history,
				others);
		DueTriggers dueTriggers = new DueTriggers(store.dueTriggers, store.runTriggers, filter, others);
		Claimer claimer = new Claimer(fence, active, completer, membership, loops.failures());
		ReservedRuns reserved = new ReservedRuns(database, durations, loops.failures());
		WorkerPool workers = new WorkerPool(threads, executor, (run) -> {
			reserved.awaitMark(run);
			runner.run(run);
		});
		this.dispatcher = new Dispatcher(claimer, new TriggerClaimer(fence, clock, dueTriggers, filter, triggerBatch,
				queueClaimer, durations, shares, pollInterval), queueClaimer, shares, durations, workers, node, loops);
		wakeOrder.idleWhen(dispatcher::isIdle);
		wakeOrder.claimsTake(durations::claimTime);
		notifier.subscribe((notification, delayMillis) -> {
			dispatcher.announce(notification, delayMillis);
			if (notification.cancels()) {
				status.lookForCancels();
			}
		});

		// Recovery
		RunRescuer rescuer = new RunRescuer(database, membership, active, completions, completer, suspects, others,
				new UnattendedAttempts(runs, triggers, blobs, events));
		RecoveryLoop recovery = new RecoveryLoop(database, membership, rescuer, others, notifier, loops);
		SpentTriggerCleaner cleaner = new SpentTriggerCleaner(database, membership, triggers, removals, loops);
		completer.onUnattended(() -> {
			recovery.wake();
			dispatcher.lookNow();
		});
		BackgroundLoop rewinder = loops.add("schedule-rewinder",
				new ScheduleRewinder(database, membership, triggers, store.triggerWriter, others));
		clock.onJumps(node.timeout().multipliedBy(TIMEOUTS_PER_CLOCK_JUMP), () -> {
			dispatcher.lookNow();
			rewinder.wake();
		});

		// History and operations
		this.operations = new OperationsAssembly(store, api, schedule, transactions, membership, fingerprints,
				settings.retention, loops);
		this.nodeStatus = () -> new LocalNode.Status(membership.isClustered(), membership.lease().isValid(),
				fence.isHeldByOtherKinds(), loops.stopped(), loops.stalled());

		// What follows the cluster's members
		BackgroundLoop mover = loops.add("run-mover",
				new RunMover(database, membership, others, store.runTriggers, jobs));
		OtherNodesWatch watch = new OtherNodesWatch(database, membership, others,
				new Takeover(membership, others, triggers, store.pauses),
				new StandInRepair(database, membership, others, triggers, notifier), mover::wake, notifier, loops);
		watch.start();
		ShardNodes shardNodes = new ShardNodes(database, membership, catalog, notifier, loops);
		List<Runnable> onNewMembers = new ArrayList<>(
				List.of(recovery::wake, dispatcher::lookNow, turns::wake, waker::wake, shardNodes::wake,
						loops.add("declarations", reconciler)::wake, loops.add("other-nodes", watch)::wake));
		onNewMembers.addAll(operations.onNewMembers);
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
				wakeOrder.update(roster.members());
				onNewMembers.forEach(Runnable::run);
			}
		}));

		this.lifecycle = new NodeLifecycle(membership, notifier, reconciler, api.limits, dispatcher, claimer, active,
				rescuer, shardNodes, loops);
		lifecycle.onActivation(recovery::activate, cleaner::activate);
		lifecycle.beforeLeaving(watch::finish, operations.activity::finish);
		schedule.setLifecycle(lifecycle);

		// The test kit
		SchedulerDriver driver = settings.driver;
		if (driver != null) {
			ManualNode manual = new ManualNode(driver, database,
					new ManualStore(jobs, runs, triggers, store.calendarRows, store.triggerWriter, removals),
					new ManualClaimer(database, membership, dueTriggers, filter, triggerBatch, laneBatch, partitions,
							store.sequences, api.waker::settle, active, completer),
					runner, api.lookup, catalog, json);
			loops.keepOnly(ManualNode.LOOPS);
			clock.replaceWith(driver::now);
			api.factory.beforeScheduling(manual::beforeScheduling);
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

	private void runOnly(QueuedRun run) {
		queueClaimer.runOnly(run);
	}

}
