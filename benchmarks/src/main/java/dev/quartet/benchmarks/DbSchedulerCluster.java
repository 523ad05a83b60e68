package dev.quartet.benchmarks;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

import com.github.kagkarlsson.scheduler.Scheduler;
import com.github.kagkarlsson.scheduler.SchedulerName;
import com.github.kagkarlsson.scheduler.task.TaskInstance;
import com.github.kagkarlsson.scheduler.task.helper.OneTimeTask;
import com.github.kagkarlsson.scheduler.task.helper.Tasks;

/**
 * db-scheduler with lock-and-fetch polling that fetches up to four times its threads, as
 * in its own benchmark. It keeps no history.
 */
final class DbSchedulerCluster implements Cluster {

	private final Arena arena;

	private final OneTimeTask<Payload> task;

	private final List<Scheduler> nodes = new ArrayList<>();

	DbSchedulerCluster(Arena arena, int count) {
		this.arena = arena;
		// The table that its documentation asks for, without the index for priorities,
		// which are off.
		arena.sql().execute("""
				CREATE TABLE scheduled_tasks (
				    task_name text, task_instance text, PRIMARY KEY (task_name, task_instance),
				    execution_time timestamptz NOT NULL, version bigint NOT NULL, priority smallint, task_data bytea,
				    picked boolean NOT NULL, picked_by text, last_heartbeat timestamptz,
				    last_success timestamptz, last_failure timestamptz, consecutive_failures integer);
				CREATE INDEX ON scheduled_tasks (execution_time);
				CREATE INDEX ON scheduled_tasks (last_heartbeat)""");
		this.task = Tasks.oneTime("work", Payload.class)
			.execute((run, context) -> arena.ledger().mark(run.getData().number()));
		for (int i = 0; i < count; i++) {
			nodes.add(Scheduler.create(arena.newPool(), task)
				.schedulerName(new SchedulerName.Fixed("node" + i))
				.threads(Arena.THREADS)
				.pollUsingLockAndFetch(0.5, 4.0)
				.pollingInterval(Duration.ofMillis(100))
				.build());
		}
	}

	void enqueue(int number) {
		nodes.get(0).scheduleIfNotExists(instance(number), Instant.now());
	}

	@Override
	public void enqueueAll(int from, int to) {
		nodes.get(0)
			.scheduleBatch(IntStream.range(from, to).<TaskInstance<?>>mapToObj(this::instance).toList(), Instant.now());
	}

	@Override
	public void start() {
		nodes.forEach(Scheduler::start);
	}

	@Override
	public long completed(int enqueued) {
		return enqueued - arena.number("SELECT count(*) FROM scheduled_tasks");
	}

	@Override
	public void close() {
		nodes.forEach(Scheduler::stop);
	}

	private TaskInstance<Payload> instance(int number) {
		return task.instance(String.valueOf(number), Payload.of(number));
	}

}
