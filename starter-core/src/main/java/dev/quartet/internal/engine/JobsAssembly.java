package dev.quartet.internal.engine;

import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

import dev.quartet.Jobs;
import dev.quartet.internal.bulk.BatchCanceller;
import dev.quartet.internal.bulk.BatchChanger;
import dev.quartet.internal.bulk.BatchEraser;
import dev.quartet.internal.bulk.BatchRetrier;
import dev.quartet.internal.bulk.BulkActionRunner;
import dev.quartet.internal.bulk.BulkRuns;
import dev.quartet.internal.bulk.JdbcBulkActions;
import dev.quartet.internal.bulk.LabelCheck;
import dev.quartet.internal.bulk.RunSearch;
import dev.quartet.internal.bulk.SelectionCheck;
import dev.quartet.internal.bulk.TargetReader;
import dev.quartet.internal.cluster.DatabaseClock;
import dev.quartet.internal.cluster.Membership;
import dev.quartet.internal.cluster.Notifier;
import dev.quartet.internal.control.JdbcRunActions;
import dev.quartet.internal.definition.JobCatalog;
import dev.quartet.internal.enqueue.JobQueue;
import dev.quartet.internal.enqueue.ResultWaiters;
import dev.quartet.internal.enqueue.RunChanges;
import dev.quartet.internal.enqueue.RunCommands;
import dev.quartet.internal.enqueue.RunFactory;
import dev.quartet.internal.enqueue.RunLookup;
import dev.quartet.internal.execution.ActiveRun;
import dev.quartet.internal.execution.ActiveRuns;
import dev.quartet.internal.execution.RunContext;
import dev.quartet.internal.execution.RunHooks;
import dev.quartet.internal.history.HistoryChanges;
import dev.quartet.internal.jdbc.CallerTransactions;
import dev.quartet.internal.limit.LimitChanges;
import dev.quartet.internal.limit.Limiter;
import dev.quartet.internal.limit.RunLimits;
import dev.quartet.internal.operations.JdbcRunReader;
import dev.quartet.internal.payload.Json;
import dev.quartet.internal.repeat.Backfills;
import dev.quartet.internal.repeat.RepeatReader;
import dev.quartet.internal.repeat.RepeatWriter;
import dev.quartet.internal.repeat.RepeatingSchedules;
import dev.quartet.internal.run.QueuedRun;
import dev.quartet.internal.search.JdbcRunFinder;
import dev.quartet.internal.search.RunRows;
import dev.quartet.internal.search.RunScanner;
import dev.quartet.internal.store.Coexistence;
import dev.quartet.internal.store.WaitingRuns;
import dev.quartet.internal.support.BackgroundLoops;
import dev.quartet.internal.workflow.Children;
import dev.quartet.internal.workflow.ShardParents;
import dev.quartet.internal.workflow.Signals;
import dev.quartet.internal.workflow.StepWriter;
import dev.quartet.internal.workflow.WorkflowRun;
import dev.quartet.internal.workflow.WorkflowWaker;
import dev.quartet.spi.RunActions;
import dev.quartet.spi.RunFinder;
import dev.quartet.spi.RunReader;

/**
 * Creates the parts behind the {@link Jobs} bean, for {@link Assembly}.
 */
final class JobsAssembly {

	final RunFactory factory;

	final RunLookup lookup;

	final RunCommands commands;

	final ResultWaiters waiters;

	final JobQueue queue;

	final LimitChanges limits;

	final Function<ActiveRun, RunContext> contexts;

	final ShardParents shardParents;

	final WorkflowWaker waker;

	final Jobs bean;

	final RunScanner scanner;

	final JdbcBulkActions bulkActions;

	final RunFinder finder;

	final RunReader runReader;

	final RunActions runActions;

	JobsAssembly(StoreAssembly store, CallerTransactions transactions, Membership membership, Json json, RunHooks hooks,
			Limiter limiter, ActiveRuns active, Supplier<Duration> pollInterval, Consumer<QueuedRun> runOnly,
			BackgroundLoops loops) {
		JobCatalog catalog = store.catalog;
		Coexistence others = store.others;
		Notifier notifier = store.notifier;
		DatabaseClock clock = store.clock;
		RunChanges changes = new RunChanges(store.runs, store.triggers, store.removals, store.sequences, store.pauses,
				store.history, catalog, others, notifier, clock);
		this.factory = new RunFactory(catalog, json, hooks, clock);
		this.lookup = new RunLookup(transactions, store.runs, store.runTriggers, store.history, clock);
		this.commands = new RunCommands(store.database, transactions, store.runWriter, store.keys, store.jobs, catalog,
				changes, active);
		this.waiters = new ResultWaiters(lookup, store.history, notifier, pollInterval, json, loops);
		this.queue = new JobQueue(factory, commands, lookup, catalog, waiters, runOnly);
		this.limits = new LimitChanges(transactions, limiter, queue, catalog, others, notifier);

		HistoryChanges history = new HistoryChanges(store.history);
		BatchCanceller canceller = new BatchCanceller(store.triggers, store.removals, changes, others, notifier);
		BatchRetrier retrier = new BatchRetrier(history, store.jobs, store.runTriggers, store.keys, commands, changes,
				catalog);
		BulkRuns bulk = new BulkRuns(transactions, queue, lookup,
				new RunSearch(new LabelCheck(catalog, store.triggers, store.runTriggers, history), store.history),
				new SelectionCheck(history, lookup, others), retrier, canceller,
				new BatchEraser(history, canceller, others));

		this.scanner = new RunScanner(new RunRows(lookup, store.runTriggers, store.history), clock);
		this.finder = new JdbcRunFinder(transactions, scanner, clock);
		this.bulkActions = new JdbcBulkActions(transactions, new BulkActionRunner(store.database, membership,
				new TargetReader(scanner), new BatchChanger(history, retrier, canceller, changes, others)), clock,
				loops);
		RepeatingSchedules schedules = new RepeatingSchedules(transactions, catalog, factory,
				new RepeatWriter(store.jobs, store.triggers, store.triggerWriter, store.calendarRows, store.pauses,
						store.removals, others, store.blobs, clock),
				new RepeatReader(store.triggers, store.calendarRows, store.blobs), new Backfills(catalog, commands),
				clock);

		StepWriter steps = new StepWriter(store.database, membership, transactions);
		this.shardParents = new ShardParents(catalog, steps);
		Children children = new Children(steps, factory, commands, changes, retrier, clock);
		this.contexts = (run) -> new WorkflowRun(run, steps, children, json, clock, membership.node().oneShot());
		this.waker = new WorkflowWaker(store.database, membership, store.waits, store.runs, canceller);

		Signals signals = new Signals(transactions, lookup, store.waits, json);
		this.bean = new JobsBean(queue, bulk, schedules, limits, signals);
		this.runReader = new JdbcRunReader(transactions, lookup, store.history, store.triggers, new RunLimits());
		this.runActions = new JdbcRunActions(transactions, queue, commands, changes,
				new WaitingRuns(store.runs, store.runWriter, store.runTriggers, others), signals, catalog, clock);
	}

}
