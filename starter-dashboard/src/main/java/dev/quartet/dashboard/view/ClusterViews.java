package dev.quartet.dashboard.view;

import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.quartet.internal.engine.Engine;
import dev.quartet.spi.Backlog;
import dev.quartet.spi.Minute;
import dev.quartet.spi.NodeFacts;
import dev.quartet.spi.Operations;
import dev.quartet.spi.RunFacts;
import org.jspecify.annotations.Nullable;
import org.quartz.JobPersistenceException;
import org.quartz.Scheduler;
import org.quartz.SchedulerException;

/**
 * Describes the cluster as a whole, and its nodes.
 */
public final class ClusterViews {

	private static final int POINTS = 60;

	private static final int RUNS_PER_NODE = 20;

	private final Engine engine;

	private final Operations operations;

	private final Scheduler scheduler;

	public ClusterViews(Engine engine, Scheduler scheduler) {
		this.engine = engine;
		this.operations = engine.operations();
		this.scheduler = scheduler;
	}

	public Instant now() {
		return Instant.ofEpochMilli(engine.runLookup().now());
	}

	public Overview overview(int hours) throws SchedulerException {
		long now = now().toEpochMilli();
		long step = hours * Minute.MILLIS;
		long first = (now / step - POINTS + 1) * step;
		Map<Long, Minute> buckets = new TreeMap<>();
		for (int i = 0; i < POINTS; i++) {
			buckets.put(first + i * step, new Minute(first + i * step, 0, 0, 0, 0, 0));
		}
		for (Minute minute : operations.activity(Instant.ofEpochMilli(first))) {
			buckets.computeIfPresent(minute.start() / step * step, (start, sum) -> sum.plus(minute));
		}
		List<NodeFacts> nodes = operations.nodes().stream().filter((node) -> !node.silent()).toList();
		Backlog backlog = operations.backlog();
		return new Overview(scheduler.getSchedulerName(), Instant.ofEpochMilli(now), operations.standing().clustered(),
				nodes.size(), nodes.stream().mapToInt(NodeFacts::threads).sum(),
				nodes.stream().anyMatch(NodeFacts::stock), backlog.running(), backlog.due(), backlog.late(),
				backlog.longestWait().toMillis(), backlog.inError(), hours,
				buckets.values().stream().map(Point::of).toList());
	}

	public Page<NodeView> nodes(Paging paging) throws JobPersistenceException {
		List<String> after = paging.parts(1);
		List<NodeFacts> nodes = operations.nodes()
			.stream()
			.filter((node) -> after == null || node.id().compareTo(after.get(0)) > 0)
			.sorted(Comparator.comparing(NodeFacts::id))
			.toList();
		List<RunFacts> running = operations.running();
		return paging.cut(nodes, paging.rows(false), (node) -> true, (node) -> Tokens.pack(node.id())).map((node) -> {
			List<RunFacts> own = running.stream()
				.filter((run) -> node.id().equals(run.node()))
				.sorted(Comparator.comparing(RunFacts::position))
				.toList();
			return new NodeView(node, node.id().equals(operations.standing().node()), own.size(),
					own.stream().limit(RUNS_PER_NODE).map(RunView::of).toList());
		});
	}

	/** The cluster now, and its activity in sixty steps. */
	public record Overview(String scheduler, Instant now, boolean clustered, int nodes, int threads,
			boolean heldByStockNodes, int running, int due, int late, long longestWaitMillis, int errorTriggers,
			int stepMinutes, List<Point> activity) {
	}

	/** The attempts that ended in one step. */
	public record Point(Instant start, long succeeded, long failed, @Nullable Long meanLatenessMillis,
			@Nullable Long maxLatenessMillis) {

		static Point of(Minute sum) {
			boolean any = sum.started() > 0;
			return new Point(Instant.ofEpochMilli(sum.start()), sum.succeeded(), sum.failed(),
					any ? sum.latenessSum() / sum.started() : null, any ? sum.latenessMax() : null);
		}

	}

	/** A node with its longest-running attempts. */
	public record NodeView(@JsonUnwrapped NodeFacts node, boolean self, int running, List<RunView> runs) {
	}

}
