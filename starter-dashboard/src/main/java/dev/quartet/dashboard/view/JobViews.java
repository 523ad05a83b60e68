package dev.quartet.dashboard.view;

import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.quartet.internal.definition.JobDefinition;
import dev.quartet.internal.definition.JobNames;
import dev.quartet.internal.engine.Engine;
import dev.quartet.spi.JobFacts;
import dev.quartet.spi.Operations;
import org.jspecify.annotations.Nullable;
import org.quartz.JobDetail;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;

/**
 * Lists and describes jobs.
 */
public final class JobViews {

	private final Engine engine;

	private final Operations operations;

	private final TriggerViews triggers;

	public JobViews(Engine engine, TriggerViews triggers) {
		this.engine = engine;
		this.operations = engine.operations();
		this.triggers = triggers;
	}

	public Page<View> list(@Nullable String text, Paging paging) throws JobPersistenceException {
		Search search = Search.of(text);
		int asked = paging.rows(text != null);
		Page<JobKey> keys = paging.cut(
				operations.jobKeys(Objects.requireNonNullElse(text, ""), paging.key(JobKey::new), asked), asked,
				(key) -> search.isIn(JobNames.of(key)), Paging::cursorOf);
		Diagnosis diagnosis = new Diagnosis(engine);
		List<View> views = new ArrayList<>();
		for (JobFacts job : operations.jobs(keys.items())) {
			views.add(describe(job, diagnosis));
		}
		return new Page<>(views, keys.next());
	}

	public Detail detail(JobKey key, boolean operator) throws JobPersistenceException {
		JobFacts job = operations.jobs(List.of(key))
			.stream()
			.findFirst()
			.orElseThrow(() -> Refusal.notFound("The job has been deleted."));
		JobDefinition definition = engine.catalog().definition(key);
		Map<String, String> data = null;
		String unreadable = null;
		try {
			JobDetail stored = operator ? engine.store().retrieveJob(key) : null;
			data = (stored != null) ? DataView.of(stored.getJobDataMap()) : null;
		}
		catch (JobPersistenceException ex) {
			unreadable = ex.getMessage();
		}
		return new Detail(describe(job, new Diagnosis(engine)),
				(definition != null) ? definition.source() : job.isMethod() ? null : job.className(), job.exclusive(),
				(definition != null) ? definition.retry().retries() : null, data, unreadable,
				ActionView.of(operations.actions().ofJob(key, ActionView.LATEST)));
	}

	private View describe(JobFacts job, Diagnosis diagnosis) throws JobPersistenceException {
		Ref ref = Ref.of(job.key());
		JobDefinition definition = engine.catalog().definition(job.key());
		Type payload = (definition != null) ? definition.payloadType() : null;
		return new View(ref.id(), ref.name(), job.description(), (payload != null) ? payload.getTypeName() : null,
				Diagnosis.isPaused(job), job.schedules().stream().map(triggers::describe).toList(),
				diagnosis.runningOf(job).size(), job.queue().count(),
				(job.last() != null) ? RunView.of(job.last()) : null, diagnosis.holdsOf(job));
	}

	/** A job, with the reasons why it does not start, if there are any. */
	public record View(String id, String name, @Nullable String description, @Nullable String payloadType,
			boolean paused, List<TriggerViews.View> triggers, int running, int queued, @Nullable RunView last,
			List<Hold> holds) {
	}

	/** A job with more about it. Only operators get its data. */
	public record Detail(@JsonUnwrapped View job, @Nullable String source, boolean exclusive, @Nullable Integer retries,
			@Nullable Map<String, String> data, @Nullable String unreadable, List<ActionView> actions) {
	}

}
