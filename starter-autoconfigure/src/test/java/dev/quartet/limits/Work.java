package dev.quartet.limits;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;

import dev.quartet.QuartzJob;
import org.quartz.JobExecutionContext;

/** Jobs whose runs go on until the test ends them. Each payload has a name for that. */
class Work {

	private final List<Start> starts = new CopyOnWriteArrayList<>();

	private final Map<String, BlockingQueue<Optional<RuntimeException>>> endings = new ConcurrentHashMap<>();

	private volatile boolean open;

	@QuartzJob(name = "two", concurrency = "2", retries = 0)
	void two(Two run, JobExecutionContext context) throws InterruptedException {
		hold(run.name(), context);
	}

	@QuartzJob(name = "free", retries = 0)
	void free(Free run, JobExecutionContext context) throws InterruptedException {
		hold(run.name(), context);
	}

	@QuartzJob(name = "tenant", partitionBy = "tenant", partitionConcurrency = "1", retries = 1, backoff = "10ms")
	void tenant(OfTenant run, JobExecutionContext context) throws InterruptedException {
		hold(run.name(), context);
	}

	@QuartzJob(name = "account", sequenceBy = "account", retries = 1, backoff = "10ms")
	void account(OfAccount run, JobExecutionContext context) throws InterruptedException {
		hold(run.name(), context);
	}

	@QuartzJob(name = "quote", queue = "partner")
	void quote(Quote run, JobExecutionContext context) throws InterruptedException {
		hold(run.name(), context);
	}

	@QuartzJob(name = "order", queue = "partner")
	void order(Order run, JobExecutionContext context) throws InterruptedException {
		hold(run.name(), context);
	}

	@QuartzJob(name = "tick", queue = "partner")
	void tick(JobExecutionContext context) throws InterruptedException {
		hold("tick", context);
	}

	@QuartzJob(name = "probe", priority = -1000)
	void probe(Probe run) {
	}

	List<String> starts() {
		return starts.stream().map(Start::name).toList();
	}

	/** Returns when the runs whose names begin so were claimed. */
	List<Long> times(String prefix) {
		return starts.stream().filter((start) -> start.name().startsWith(prefix)).map(Start::time).sorted().toList();
	}

	void end(String name) {
		endingOf(name).add(Optional.empty());
	}

	void fail(String name, RuntimeException failure) {
		endingOf(name).add(Optional.of(failure));
	}

	/** Ends all runs, now and later ones. */
	void open() {
		open = true;
		starts().forEach(this::end);
	}

	void reset() {
		starts.clear();
		endings.clear();
		open = false;
	}

	private void hold(String name, JobExecutionContext context) throws InterruptedException {
		BlockingQueue<Optional<RuntimeException>> ending = endingOf(name);
		starts.add(new Start(name, context.getFireTime().getTime()));
		Optional<RuntimeException> failure = open ? Optional.empty() : ending.take();
		if (failure.isPresent()) {
			throw failure.get();
		}
	}

	private BlockingQueue<Optional<RuntimeException>> endingOf(String name) {
		return endings.computeIfAbsent(name, (key) -> new LinkedBlockingQueue<>());
	}

	record Two(String name) {
	}

	record Free(String name) {
	}

	record OfTenant(String tenant, String name) {
	}

	record OfAccount(String account, String name) {
	}

	record Quote(String name) {
	}

	record Order(String name) {
	}

	record Probe() {
	}

	private record Start(String name, long time) {
	}

}
