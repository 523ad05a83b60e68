package dev.quartet.dashboard.view;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

import dev.quartet.Outcome;
import dev.quartet.internal.definition.JobDefinition;
import dev.quartet.internal.engine.Engine;
import dev.quartet.spi.Action;
import dev.quartet.spi.JobFacts;
import dev.quartet.spi.NodeFacts;
import dev.quartet.spi.Operations;
import dev.quartet.spi.Position;
import dev.quartet.spi.RunFacts;
import dev.quartet.spi.TriggerFacts;
import org.jspecify.annotations.Nullable;
import org.quartz.JobPersistenceException;
import org.quartz.Trigger;

import org.springframework.util.ClassUtils;

/**
 * Works out why jobs don't start, from one look at the nodes and what they are running.
 */
final class Diagnosis {

	/** A healthy cluster starts a due run well within this. */
	private static final Duration OVERDUE = Duration.ofSeconds(5);

	private final Engine engine;

	private final Operations operations;

	private final List<NodeFacts> nodes;

	private final List<RunFacts> running;

	private final Instant now;

	Diagnosis(Engine engine) throws JobPersistenceException {
		this.engine = engine;
		this.operations = engine.operations();
		this.nodes = operations.nodes();
		this.running = operations.running();
		this.now = Instant.ofEpochMilli(engine.runLookup().now());
	}

	List<RunFacts> runningOf(JobFacts job) {
		return running.stream().filter((run) -> run.job().equals(job.key())).toList();
	}

	static boolean isPaused(JobFacts job) {
		return job.paused()
				|| (!job.schedules().isEmpty() && count(job, Trigger.TriggerState.PAUSED) == job.schedules().size());
	}

	List<Hold> holdsOf(JobFacts job) throws JobPersistenceException {
		List<Hold> holds = new ArrayList<>();
		if (count(job, Trigger.TriggerState.ERROR) > 0) {
			holds.add(error(job));
		}
		if (job.schedules().stream().anyMatch(TriggerFacts::stopped)) {
			holds.add(new Hold(Hold.Kind.STOPPED,
					"A run has unscheduled a trigger, which fires again once it is reset."));
		}
		if (isPaused(job) || count(job, Trigger.TriggerState.PAUSED) > 0 || job.queue().paused() > 0) {
			holds.add(paused(job));
		}
		if (job.orphanedAt() != null) {
			holds.add(new Hold(Hold.Kind.ORPHANED, "No live node declares this job any more."));
		}
		else if (job.schedules().stream().anyMatch(Diagnosis::isSilenced)) {
			holds.add(new Hold(Hold.Kind.ORPHANED,
					"No live node declares its schedule any more, or the job is disabled."));
		}
		if (nodes.stream().anyMatch(NodeFacts::stock)) {
			holds.add(new Hold(Hold.Kind.STOCK_NODES, "Quartet fires nothing while nodes of stock Quartz are alive."));
			return holds;
		}
		List<NodeFacts> able = ableNodes(job);
		Instant due = firstDue(job);
		List<RunFacts> blockers = job.exclusive() ? runningOf(job) : List.of();
		if (able.isEmpty()) {
			holds.add(new Hold(Hold.Kind.NO_NODE,
					"No live node can run it: each lacks its code, has it disabled, or is limited to other jobs."));
		}
		else if (due != null && !due.isAfter(now) && !blockers.isEmpty()) {
			holds.add(new Hold(Hold.Kind.BLOCKED,
					"It must not overlap itself, and a run is still going on " + blockers.get(0).node() + ".",
					blockers.get(0).id()));
		}
		else if (due != null && due.plus(OVERDUE).isBefore(now)) {
			holds.add(late(job, able));
		}
		return holds;
	}

	private Hold error(JobFacts job) throws JobPersistenceException {
		RunView cause = operations.ended(Set.of(Outcome.FAILED), job.key(), Position.END, 1)
			.stream()
			.findFirst()
			.map(RunView::of)
			.orElse(null);
		return new Hold(Hold.Kind.ERROR,
				"A trigger has stopped and fires again once it is reset."
						+ ((cause != null) ? " Last failure: " + cause.error() : ""),
				(cause != null) ? cause.id() : null);
	}

	private Hold paused(JobFacts job) throws JobPersistenceException {
		String actor = operations.actions()
			.ofJob(job.key(), ActionView.LATEST)
			.stream()
			.filter((action) -> action.kind() == Action.Kind.PAUSE || action.kind() == Action.Kind.RESUME)
			.findFirst()
			.filter((action) -> action.kind() == Action.Kind.PAUSE)
			.map((action) -> " by " + action.actor())
			.orElse("");
		return new Hold(Hold.Kind.PAUSED,
				(isPaused(job) ? "Paused" : "Some of its triggers or queued runs were paused") + actor + ".");
	}

	private Hold late(JobFacts job, List<NodeFacts> able) {
		if (!job.isMethod() && !ClassUtils.isPresent(job.className(), null)) {
			return new Hold(Hold.Kind.NO_NODE,
					"No node has taken it, and this one lacks its class " + job.className() + ".");
		}
		boolean busy = able.stream()
			.allMatch(
					(node) -> running.stream().filter((run) -> node.id().equals(run.node())).count() >= node.threads());
		return new Hold(Hold.Kind.LATE, busy ? "It is overdue, because every thread that could run it is busy."
				: "It is overdue. Older runs are ahead of it, or the nodes are in standby or have it disabled.");
	}

	private List<NodeFacts> ableNodes(JobFacts job) throws JobPersistenceException {
		JobDefinition here = engine.catalog().definition(job.key());
		String disabledOn = (here != null && !here.enabled()) ? operations.standing().node() : null;
		Set<String> declaring = job.isMethod() ? operations.nodesDeclaring(job.key()) : null;
		return nodes.stream()
			.filter((node) -> node.takes(job.key()) && !node.id().equals(disabledOn)
					&& (declaring == null || declaring.contains(node.id())))
			.toList();
	}

	private static @Nullable Instant firstDue(JobFacts job) {
		Stream<@Nullable Instant> scheduled = job.schedules()
			.stream()
			.filter((trigger) -> trigger.state() == Trigger.TriggerState.NORMAL
					|| trigger.state() == Trigger.TriggerState.BLOCKED)
			.map(TriggerFacts::next);
		return Stream.concat(scheduled, Stream.ofNullable(job.queue().firstDue()))
			.filter(Objects::nonNull)
			.min(Comparator.naturalOrder())
			.orElse(null);
	}

	/** An orphaned trigger keeps its state and loses its next time. */
	private static boolean isSilenced(TriggerFacts facts) {
		return facts.trigger() != null && facts.next() == null && facts.state() == Trigger.TriggerState.NORMAL
				&& JobDefinition.SCHEDULES.equals(facts.key().getGroup());
	}

	private static long count(JobFacts job, Trigger.TriggerState state) {
		return job.schedules().stream().filter((trigger) -> trigger.state() == state).count();
	}

}
