package dev.quartet.dashboard.internal.view;

import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.quartet.spi.Action;
import dev.quartet.spi.ClusterReader;
import dev.quartet.spi.Formats;
import dev.quartet.spi.JobSummary;
import dev.quartet.spi.LocalNode;
import org.jspecify.annotations.Nullable;
import org.quartz.JobDataMap;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;

/**
 * Lists and describes jobs.
 */
public final class JobViews {

	static final int LATEST_ACTIONS = 20;

	private final LocalNode node;

	private final ClusterReader cluster;

	private final TriggerViews triggers;

	public JobViews(LocalNode node, TriggerViews triggers) {
		this.node = node;
		this.cluster = node.cluster();
		this.triggers = triggers;
	}

	public Page<View> list(@Nullable String text, Paging paging) throws JobPersistenceException {
		TextSearch search = TextSearch.of(text);
		int asked = paging.rows(text != null);
		Page<JobKey> keys = paging.pageOf(
				cluster.jobKeys(Objects.requireNonNullElse(text, ""), paging.key(JobKey::new), asked), asked,
				(key) -> search.isIn(Formats.jobName(key)), Paging::cursorOf);
		HoldFinder holds = new HoldFinder(node);
		List<View> views = new ArrayList<>();
		for (JobSummary job : cluster.jobs(keys.items())) {
			views.add(describe(job, holds));
		}
		return new Page<>(views, keys.next());
	}

	public Detail detail(JobKey key, boolean operator) throws JobPersistenceException {
		JobSummary job = cluster.jobs(List.of(key))
			.stream()
			.findFirst()
			.orElseThrow(() -> ProblemException.notFound("The job has been deleted."));
		LocalNode.Annotated definition = node.annotated(key);
		Map<String, String> data = null;
		String unreadable = null;
		try {
			JobDataMap stored = operator ? cluster.dataOf(key) : null;
			data = (stored != null) ? JobDataView.of(stored) : null;
		}
		catch (JobPersistenceException ex) {
			unreadable = ex.getMessage();
		}
		return new Detail(describe(job, new HoldFinder(node)),
				(definition != null) ? definition.source() : job.details().className(), job.details().exclusive(),
				(definition != null) ? definition.retries() : null, data, unreadable,
				node.actions().ofJob(key, LATEST_ACTIONS));
	}

	private View describe(JobSummary job, HoldFinder holds) throws JobPersistenceException {
		LocalNode.Annotated definition = node.annotated(job.key());
		Type payload = (definition != null) ? definition.payloadType() : null;
		Runs runs = new Runs(holds.runningOf(job).size(), job.queue().count(),
				(job.last() != null) ? RunView.of(job.last()) : null);
		return new View(KeyRef.of(job.key()), job.details().description(),
				(payload != null) ? payload.getTypeName() : null, HoldFinder.isPaused(job),
				job.schedules().stream().map(triggers::describe).toList(), runs, holds.holdsOf(job));
	}

	/** A job, with the reasons why it does not start, if there are any. */
	public record View(@JsonUnwrapped KeyRef key, @Nullable String description, @Nullable String payloadType,
			boolean paused, List<TriggerViews.View> triggers, @JsonUnwrapped Runs runs, List<Hold> holds) {
	}

	/** A job's unfinished runs, and the attempt that ended last. */
	public record Runs(int running, int queued, @Nullable RunView last) {
	}

	/** A job with its settings and actions. Only operators get its data. */
	public record Detail(@JsonUnwrapped View job, @Nullable String source, boolean exclusive, @Nullable Integer retries,
			@Nullable Map<String, String> data, @Nullable String unreadable, List<Action> actions) {
	}

}
