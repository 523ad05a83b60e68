package dev.quartet.dashboard.view;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

import dev.quartet.Attempt;
import dev.quartet.Outcome;
import dev.quartet.Run;
import dev.quartet.RunResult;
import dev.quartet.internal.definition.JobNames;
import dev.quartet.internal.engine.Engine;
import dev.quartet.internal.run.RunData;
import dev.quartet.internal.run.RunIds;
import dev.quartet.spi.Operations;
import dev.quartet.spi.Position;
import dev.quartet.spi.RunFacts;
import org.jspecify.annotations.Nullable;
import org.quartz.JobDataMap;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;
import tools.jackson.databind.JsonNode;

/**
 * Lists and describes runs.
 */
public final class RunViews {

	private final Engine engine;

	private final Operations operations;

	private final Names names;

	public RunViews(Engine engine) {
		this.engine = engine;
		this.operations = engine.operations();
		this.names = new Names(engine);
	}

	public Page<RunView> list(Filter filter, Paging paging) throws JobPersistenceException {
		String id = (filter.text() != null) ? RunIds.normalize(filter.text()) : null;
		if (id != null) {
			return new Page<>(withId(id), null);
		}
		Search search = Search.of(filter.text());
		int asked = paging.rows(filter.text() != null);
		return paging
			.cut(read(filter, positionOf(paging, filter), asked), asked,
					(run) -> search.isIn(JobNames.of(run.job())) || search.isIn(run.error()) || search.isIn(run.node())
							|| search.isIn(run.id()),
					RunViews::cursorOf)
			.map(RunView::of);
	}

	public Detail detail(Run run, boolean operator) throws JobPersistenceException {
		Status status = run.outcome()
			.map(Status::of)
			.orElse((run.state() == Run.State.RUNNING) ? Status.RUNNING : Status.QUEUED);
		return new Detail(run.id(), Ref.of(names.jobOf(run)), status, run.dueAt(), run.node(), run.progress(),
				run.attempts(), ActionView.of(operations.actions().onRun(run.id(), ActionView.LATEST)),
				operator ? contentOf(run) : null);
	}

	/** Describes the end of a run for the operator who waited for it. */
	public Finished finished(RunResult result, String location) {
		boolean hasValue = result.outcome() == Outcome.SUCCEEDED && result.error() == null;
		return new Finished(result.runId(), location, Status.of(result.outcome()), result.error(),
				hasValue ? result.value(JsonNode.class) : null);
	}

	private List<RunFacts> read(Filter filter, @Nullable Position position, int rows) throws JobPersistenceException {
		Set<Status> statuses = filter.statuses();
		boolean unfinished = statuses.contains(Status.QUEUED) || statuses.contains(Status.RUNNING);
		if (unfinished && (statuses.size() > 1 || filter.before() != null)) {
			throw Refusal
				.badRequest("QUEUED and RUNNING are lists of their own, which take no other status and no 'before'.");
		}
		if (statuses.contains(Status.QUEUED)) {
			return operations.queued(filter.job(), (position != null) ? position.runId() : "", rows);
		}
		if (statuses.contains(Status.RUNNING)) {
			return operations.running()
				.stream()
				.filter((run) -> filter.job() == null || run.job().equals(filter.job()))
				.filter((run) -> position == null || run.position().compareTo(position) > 0)
				.sorted(Comparator.comparing(RunFacts::position))
				.limit(rows)
				.toList();
		}
		Set<Outcome> outcomes = EnumSet.allOf(Outcome.class);
		outcomes.removeIf((outcome) -> !statuses.isEmpty() && !statuses.contains(Status.of(outcome)));
		return operations.ended(outcomes, filter.job(), Objects.requireNonNullElse(position, Position.END), rows);
	}

	private List<RunView> withId(String id) throws JobPersistenceException {
		Run run = engine.jobs().find(id).orElse(null);
		if (run == null) {
			return List.of();
		}
		JobKey job = names.jobOf(run);
		List<RunFacts> lines = new ArrayList<>();
		for (Attempt attempt : run.attempts()) {
			lines.add(0, RunFacts.ended(id, job, attempt,
					run.state() == Run.State.FINISHED && lines.size() == run.attempts().size() - 1));
		}
		if (run.state() == Run.State.RUNNING) {
			lines.addAll(0, operations.running().stream().filter((running) -> running.id().equals(id)).toList());
		}
		else if (run.dueAt() != null) {
			lines.add(0, RunFacts.queued(id, job, run.dueAt()));
		}
		return lines.stream().map(RunView::of).toList();
	}

	private Content contentOf(Run run) throws JobPersistenceException {
		String result = engine.runLookup().result(run.id()).orElse(null);
		try {
			JobDataMap data = operations.dataOf(run.id());
			return new Content((data.get(RunData.PAYLOAD) instanceof String payload) ? payload : null, result,
					DataView.of(data), null);
		}
		catch (JobPersistenceException ex) {
			return new Content(null, result, Map.of(), ex.getMessage());
		}
	}

	private static @Nullable Position positionOf(Paging paging, Filter filter) {
		List<String> parts = paging.parts(3);
		if (parts == null) {
			return (filter.before() != null) ? new Position(filter.before().toEpochMilli(), "", 0) : null;
		}
		try {
			return new Position(Long.parseLong(parts.get(0)), parts.get(1), Integer.parseInt(parts.get(2)));
		}
		catch (NumberFormatException ex) {
			throw Paging.invalid();
		}
	}

	private static String cursorOf(RunFacts run) {
		return Tokens.pack(String.valueOf(run.position().time()), run.id(), String.valueOf(run.attempt()));
	}

	/**
	 * Which runs to list.
	 *
	 * @param statuses empty for all attempts that have ended
	 * @param job only this job's
	 * @param text a run's id, or part of a job's name, a node's id or an error's start
	 * @param before only attempts that ended earlier
	 */
	public record Filter(Set<Status> statuses, @Nullable JobKey job, @Nullable String text, @Nullable Instant before) {
	}

	/** A run with its attempts. Only operators get its content. */
	public record Detail(String id, Ref job, Status status, @Nullable Instant dueAt, @Nullable String node,
			Run.@Nullable Progress progress, List<Attempt> attempts, List<ActionView> actions,
			@Nullable Content content) {
	}

	/** Payload and result are JSON as text, so that no client rounds their numbers. */
	public record Content(@Nullable String payload, @Nullable String result, Map<String, String> data,
			@Nullable String unreadable) {
	}

	/** The answer to a wait. */
	public record Finished(String id, String location, Status status, @Nullable String error,
			@Nullable JsonNode result) {
	}

}
