package dev.quartet.benchmarks;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

import dev.quartet.Jobs;
import org.quartz.Scheduler;
import org.quartz.SchedulerException;

import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

/**
 * Quartet's nodes in this JVM, with history. Runs are enqueued through {@link Jobs}.
 */
class QuartetCluster implements Cluster {

	private final Arena arena;

	private final List<ConfigurableApplicationContext> nodes = new ArrayList<>();

	QuartetCluster(Arena arena, int count) {
		this(arena, count, UnaryOperator.identity());
	}

	QuartetCluster(Arena arena, int count, UnaryOperator<SpringApplicationBuilder> extras) {
		this.arena = arena;
		for (int i = 0; i < count; i++) {
			nodes.add(extras
				.apply(NodeApplication.builder(arena.database(), arena.ledger(), arena.bench().options().properties()))
				.run());
			LedgerJob.connect(scheduler(i), arena.ledger());
		}
	}

	final ConfigurableApplicationContext context(int node) {
		return nodes.get(node);
	}

	final Scheduler scheduler(int node) {
		return context(node).getBean(Scheduler.class);
	}

	final Jobs jobs(int node) {
		return context(node).getBean(Jobs.class);
	}

	@Override
	public void enqueueAll(int from, int to) throws SchedulerException {
		jobs(0).enqueueAll(arena.workload().payloads(from, to));
	}

	@Override
	public void enqueue(int number) throws SchedulerException {
		jobs(0).enqueue(arena.workload().payload(number));
	}

	@Override
	public void enqueueWithKey(int number) {
		jobs(0).enqueue(arena.workload().payload(number), String.valueOf(number));
	}

	@Override
	public String table() {
		return "QRTZ_RUNS";
	}

	@Override
	public void start() throws SchedulerException {
		for (int i = 0; i < nodes.size(); i++) {
			scheduler(i).start();
		}
	}

	/**
	 * An attempt's row goes in the transaction that stores its completion. The indexes
	 * are read from their ends, where the last runs are.
	 */
	@Override
	public boolean isCompleting() {
		return (arena.isPostgres() && arena.exists("SELECT 1 FROM QRTZ_CLAIMS")) || arena.exists("""
				SELECT 1 FROM QRTZ_RUNS WHERE %s = 'RUNNING' AND job_name <> 'serial'
				ORDER BY sched_name DESC, job_group DESC, job_name DESC, priority DESC, lane DESC, due_at DESC"""
			.formatted(arena.isPostgres() ? "index_state" : "state")) || arena.exists(
					"SELECT 1 FROM QRTZ_FIRED_TRIGGERS WHERE state <> 'BLOCKING' ORDER BY sched_name DESC, entry_id DESC");
	}

	@Override
	public void close() {
		nodes.forEach(ConfigurableApplicationContext::close);
	}

}
