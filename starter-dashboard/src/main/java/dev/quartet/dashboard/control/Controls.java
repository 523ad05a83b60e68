package dev.quartet.dashboard.control;

import java.lang.reflect.Type;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;

import dev.quartet.Run;
import dev.quartet.RunHandle;
import dev.quartet.dashboard.view.Ref;
import dev.quartet.dashboard.view.Refusal;
import dev.quartet.internal.definition.JobDefinition;
import dev.quartet.internal.definition.JobNames;
import dev.quartet.internal.engine.Engine;
import dev.quartet.internal.run.QueuedRun;
import dev.quartet.internal.run.RunData;
import dev.quartet.internal.run.RunIds;
import dev.quartet.internal.support.Text;
import dev.quartet.spi.Action;
import dev.quartet.spi.JobFacts;
import dev.quartet.spi.TriggerFacts;
import org.jspecify.annotations.Nullable;
import org.quartz.JobDataMap;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;
import org.quartz.Scheduler;
import org.quartz.SchedulerException;
import org.quartz.Trigger;
import org.quartz.spi.OperableTrigger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.http.HttpStatus;

/**
 * Carries out manual actions, and records and logs who asked for them.
 */
public final class Controls {

	private static final Logger logger = LoggerFactory.getLogger(Controls.class);

	private static final int MAX_ACTOR = 200;

	private final Engine engine;

	private final Scheduler scheduler;

	private final Payloads payloads;

	public Controls(Engine engine, Scheduler scheduler) {
		this.engine = engine;
		this.scheduler = scheduler;
		this.payloads = new Payloads(engine.json());
	}

	/** Queues a run, unless the job has had a request with this key. */
	public RunHandle start(JobKey job, @Nullable String body, @Nullable String key, String actor)
			throws SchedulerException {
		JobDefinition definition = engine.catalog().definition(job);
		String payload = payloadOf(job, definition, body);
		JobDataMap data = new JobDataMap();
		if (payload != null) {
			data.put(RunData.PAYLOAD, payload);
		}
		engine.jobs().captureContext(data);
		Instant now = now();
		QueuedRun run = new QueuedRun(RunIds.next(), job, now.toEpochMilli(),
				(definition != null) ? definition.priority() : Trigger.DEFAULT_PRIORITY, data);
		// The body, not the payload: a constructor may fill in a time or a random id.
		Action asked = new Action((key != null) ? digest(job.getGroup() + "\0" + job.getName() + "\0" + key) : run.id(),
				now, storable(actor), Action.Kind.START, job, run.id(),
				(payload != null) ? digest(payloads.canonical(Objects.requireNonNull(body))) : null);
		Action done;
		try {
			done = engine.operations().actions().start(asked, run);
		}
		catch (IllegalArgumentException ex) {
			throw Refusal.notFound(String.valueOf(ex.getMessage()));
		}
		if (!Objects.equals(done.fingerprint(), asked.fingerprint())) {
			throw new Refusal(HttpStatus.UNPROCESSABLE_CONTENT,
					"This Idempotency-Key started run " + done.target() + " with another payload.");
		}
		if (done.equals(asked)) {
			log(done);
		}
		return engine.jobs().handle(Objects.requireNonNull(done.target()));
	}

	public void pause(JobKey job, String actor) throws SchedulerException {
		scheduler.pauseJob(job);
		record(actor, Action.Kind.PAUSE, job, null);
	}

	public void resume(JobKey job, String actor) throws SchedulerException {
		scheduler.resumeJob(job);
		record(actor, Action.Kind.RESUME, job, null);
		if (engine.operations().jobs(List.of(job)).stream().anyMatch(JobFacts::paused)) {
			throw Refusal.conflict(
					"Its triggers are resumed, but new runs are still held, because the application has paused the whole group '"
							+ job.getGroup() + "'.");
		}
	}

	public void pause(TriggerFacts trigger, String actor) throws SchedulerException {
		scheduler.pauseTrigger(trigger.key());
		record(actor, Action.Kind.PAUSE, trigger);
	}

	public void resume(TriggerFacts trigger, String actor) throws SchedulerException {
		scheduler.resumeTrigger(trigger.key());
		record(actor, Action.Kind.RESUME, trigger);
	}

	public void reset(TriggerFacts trigger, String actor) throws SchedulerException {
		if (trigger.stopped()) {
			restart(Objects.requireNonNull(trigger.trigger()));
		}
		else if (trigger.state() == Trigger.TriggerState.ERROR) {
			scheduler.resetTriggerFromErrorState(trigger.key());
		}
		else {
			throw Refusal.conflict("Only a trigger that is stopped or in the state ERROR can be reset; this one is "
					+ trigger.state() + ".");
		}
		record(actor, Action.Kind.RESET, trigger);
	}

	public void cancel(Run run, JobKey job, String actor) throws SchedulerException {
		if (!engine.jobs().cancel(run.id())) {
			throw Refusal.conflict("The run has already finished.");
		}
		record(actor, Action.Kind.CANCEL, job, run.id());
	}

	public RunHandle retry(Run run, JobKey job, String actor) throws SchedulerException {
		RunHandle handle;
		try {
			handle = engine.jobs().retry(run.id());
		}
		catch (IllegalStateException | IllegalArgumentException ex) {
			throw Refusal.conflict(String.valueOf(ex.getMessage()));
		}
		record(actor, Action.Kind.RETRY, job, run.id());
		return handle;
	}

	/**
	 * A plain job takes no data from a request, since Spring would bind it to setters.
	 */
	private @Nullable String payloadOf(JobKey job, @Nullable JobDefinition definition, @Nullable String body) {
		Type type = (definition != null) ? definition.payloadType() : null;
		if (type != null && body == null) {
			throw Refusal
				.badRequest("The job '" + JobNames.of(job) + "' takes a " + type.getTypeName() + "; send it as JSON.");
		}
		if (type == null && body != null && !body.matches("\\s*(\\{\\s*}|null)\\s*")) {
			throw Refusal
				.badRequest("The job '" + JobNames.of(job) + "' takes no payload, or this node does not declare it.");
		}
		return (type != null && body != null) ? payloads.normalize(body, type) : null;
	}

	/** Keeps the trigger's times and count, which rescheduleJob would start over. */
	private void restart(OperableTrigger trigger) throws SchedulerException {
		if (!engine.store().replaceTrigger(trigger.getKey(), trigger)) {
			throw Refusal.conflict("The trigger has been deleted.");
		}
		if (scheduler.getTriggerState(trigger.getKey()) != Trigger.TriggerState.PAUSED) {
			// This wakes Quartz's loop and tells the listeners.
			scheduler.resumeTrigger(trigger.getKey());
		}
	}

	private void record(String actor, Action.Kind kind, TriggerFacts trigger) throws JobPersistenceException {
		record(actor, kind, trigger.job(),
				QueuedRun.isRun(trigger.key()) ? trigger.key().getName() : Ref.of(trigger.key()).name());
	}

	private void record(String actor, Action.Kind kind, JobKey job, @Nullable String target)
			throws JobPersistenceException {
		Action action = new Action(RunIds.next(), now(), storable(actor), kind, job, target, null);
		log(action);
		engine.operations().actions().record(action);
	}

	private Instant now() {
		return Instant.ofEpochMilli(engine.runLookup().now());
	}

	private static void log(Action action) {
		logger.info("{} by {}: job {}{}", action.kind(), Text.oneLine(action.actor()),
				Text.oneLine(JobNames.of(action.job())),
				(action.target() != null) ? ", " + Text.oneLine(action.target()) : "");
	}

	private static String storable(String actor) {
		return Text.storable(actor, MAX_ACTOR);
	}

	private static String digest(String text) {
		try {
			return HexFormat.of()
				.formatHex(MessageDigest.getInstance("SHA-256").digest(text.getBytes(StandardCharsets.UTF_8)));
		}
		catch (NoSuchAlgorithmException ex) {
			throw new IllegalStateException(ex);
		}
	}

}
