package dev.quartet.dashboard.internal.control;

import java.lang.reflect.Type;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;

import dev.quartet.Run;
import dev.quartet.RunHandle;
import dev.quartet.dashboard.internal.view.KeyRef;
import dev.quartet.dashboard.internal.view.ProblemException;
import dev.quartet.spi.Action;
import dev.quartet.spi.Formats;
import dev.quartet.spi.JobSummary;
import dev.quartet.spi.LocalNode;
import dev.quartet.spi.ManualActions;
import dev.quartet.spi.TriggerSummary;
import org.jspecify.annotations.Nullable;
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

	private final LocalNode node;

	private final Scheduler scheduler;

	private final PayloadParser payloads;

	public Controls(LocalNode node, Scheduler scheduler) {
		this.node = node;
		this.scheduler = scheduler;
		this.payloads = new PayloadParser(node);
	}

	/** Queues a run, unless the job has had a request with this key. */
	public RunHandle start(JobKey job, @Nullable String body, @Nullable String key, String actor)
			throws SchedulerException {
		String payload = payloadOf(job, body);
		String requestId = (key != null) ? digest(job.getGroup() + "\0" + job.getName() + "\0" + key) : null;
		// The body, not the payload: a constructor may fill in a time or a random id.
		String fingerprint = (payload != null) ? digest(payloads.canonical(Objects.requireNonNull(body))) : null;
		ManualActions.Started started;
		try {
			started = node.actions().start(actor, job, payload, requestId, fingerprint);
		}
		catch (ManualActions.NoSuchJobException ex) {
			throw ProblemException.notFound(String.valueOf(ex.getMessage()));
		}
		if (!Objects.equals(started.fingerprint(), fingerprint)) {
			throw new ProblemException(HttpStatus.UNPROCESSABLE_CONTENT,
					"This Idempotency-Key started run " + started.run().id() + " with another payload.");
		}
		if (started.isNew()) {
			log(actor, Action.Kind.START, job, started.run().id());
		}
		return started.run();
	}

	public void pause(JobKey job, String actor) throws SchedulerException {
		scheduler.pauseJob(job);
		record(actor, Action.Kind.PAUSE, job, null);
	}

	public void resume(JobKey job, String actor) throws SchedulerException {
		scheduler.resumeJob(job);
		record(actor, Action.Kind.RESUME, job, null);
		if (node.cluster().jobs(List.of(job)).stream().anyMatch(JobSummary::paused)) {
			throw ProblemException.conflict(
					"Its triggers are resumed, but new runs are still held, because the application has paused the whole group '"
							+ job.getGroup() + "'.");
		}
	}

	public void pause(TriggerSummary trigger, String actor) throws SchedulerException {
		scheduler.pauseTrigger(trigger.key());
		record(actor, Action.Kind.PAUSE, trigger);
	}

	public void resume(TriggerSummary trigger, String actor) throws SchedulerException {
		scheduler.resumeTrigger(trigger.key());
		record(actor, Action.Kind.RESUME, trigger);
	}

	public void reset(TriggerSummary trigger, String actor) throws SchedulerException {
		if (trigger.stopped()) {
			restart(Objects.requireNonNull(trigger.trigger()));
		}
		else if (trigger.state() == Trigger.TriggerState.ERROR) {
			scheduler.resetTriggerFromErrorState(trigger.key());
		}
		else {
			throw ProblemException
				.conflict("Only a trigger that is stopped or in the state ERROR can be reset; this one is "
						+ trigger.state() + ".");
		}
		record(actor, Action.Kind.RESET, trigger);
	}

	public void cancel(Run run, String actor) throws SchedulerException {
		JobKey job = node.cluster().jobOf(run);
		if (!node.jobs().cancel(run.id())) {
			throw ProblemException.conflict("The run has already finished.");
		}
		record(actor, Action.Kind.CANCEL, job, run.id());
	}

	public RunHandle retry(Run run, String actor) throws SchedulerException {
		JobKey job = node.cluster().jobOf(run);
		RunHandle handle;
		try {
			handle = node.jobs().retry(run.id());
		}
		catch (IllegalStateException | IllegalArgumentException ex) {
			throw ProblemException.conflict(String.valueOf(ex.getMessage()));
		}
		record(actor, Action.Kind.RETRY, job, run.id());
		return handle;
	}

	/**
	 * A plain job takes no data from a request, since Spring would bind it to setters.
	 */
	private @Nullable String payloadOf(JobKey job, @Nullable String body) {
		LocalNode.Annotated definition = node.annotated(job);
		Type type = (definition != null) ? definition.payloadType() : null;
		if (type != null && body == null) {
			throw ProblemException.badRequest(
					"The job '" + Formats.jobName(job) + "' takes a " + type.getTypeName() + "; send it as JSON.");
		}
		if (type == null && body != null && !body.matches("\\s*(\\{\\s*}|null)\\s*")) {
			throw ProblemException.badRequest(
					"The job '" + Formats.jobName(job) + "' takes no payload, or this node does not declare it.");
		}
		return (type != null && body != null) ? payloads.normalize(body, type) : null;
	}

	private void restart(OperableTrigger trigger) throws SchedulerException {
		if (!node.actions().restart(trigger)) {
			throw ProblemException.conflict("The trigger has been deleted.");
		}
		if (scheduler.getTriggerState(trigger.getKey()) != Trigger.TriggerState.PAUSED) {
			// This tells the scheduler's listeners.
			scheduler.resumeTrigger(trigger.getKey());
		}
	}

	private void record(String actor, Action.Kind kind, TriggerSummary trigger) throws JobPersistenceException {
		record(actor, kind, trigger.job(), (trigger.origin() == TriggerSummary.Origin.QUEUED_RUN)
				? trigger.key().getName() : KeyRef.of(trigger.key()).name());
	}

	private void record(String actor, Action.Kind kind, JobKey job, @Nullable String target)
			throws JobPersistenceException {
		log(actor, kind, job, target);
		node.actions().record(actor, kind, job, target);
	}

	private static void log(String actor, Action.Kind kind, JobKey job, @Nullable String target) {
		logger.info("{} by {}: job {}{}", kind, Formats.oneLine(actor), Formats.oneLine(Formats.jobName(job)),
				(target != null) ? ", " + Formats.oneLine(target) : "");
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
