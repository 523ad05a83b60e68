package dev.quartet.internal.support;

import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Consumer;

import org.jspecify.annotations.Nullable;
import org.quartz.JobKey;
import org.quartz.SchedulerException;
import org.quartz.SchedulerListener;
import org.quartz.Trigger;
import org.quartz.core.QuartzScheduler;

/**
 * Tells Quartz's listeners of events, and keeps their failures from the caller. Quartz's
 * own methods stop at a listener's {@link Error}, and log exceptions at any length.
 */
public final class SchedulerEvents {

	private static final String PROBLEM = "A scheduler listener failed";

	private volatile @Nullable QuartzScheduler quartz;

	public void connect(QuartzScheduler quartz) {
		this.quartz = quartz;
	}

	public QuartzScheduler quartz() {
		return Objects.requireNonNull(quartz, "The factory has not made its scheduler");
	}

	public void jobDeleted(JobKey job) {
		tell(listeners(), (listener) -> listener.jobDeleted(job));
	}

	public void misfired(Trigger trigger) {
		UserCode.call(PROBLEM, () -> quartz().getSchedulerSignaler().notifyTriggerListenersMisfired(trigger));
	}

	/**
	 * Reports that a trigger will not fire again.
	 * @param isFinal is asked only if the application has a listener
	 */
	public void finalized(Trigger trigger, Callable<Boolean> isFinal) {
		UserCode.call("Scheduler listeners could not be told that a trigger is finalized", () -> {
			if (!listeners().isEmpty() && isFinal.call()) {
				tell(listeners(), (listener) -> listener.triggerFinalized(trigger));
			}
		});
	}

	/** Reports an error. It is one of Quartz's internal listeners that logs it. */
	public void error(String text, Throwable cause, boolean log) {
		String message = Text.oneLine(text);
		SchedulerException error = (cause instanceof SchedulerException known) ? known
				: new SchedulerException(Throwables.describe(cause), cause);
		tell(listeners(), (listener) -> listener.schedulerError(message, error));
		if (log) {
			Throwable printable = Throwables.printable(error);
			SchedulerException logged = (printable instanceof SchedulerException same) ? same
					: new SchedulerException(message, printable);
			tell(quartz().getInternalSchedulerListeners(), (listener) -> listener.schedulerError(message, logged));
		}
	}

	private List<SchedulerListener> listeners() {
		return quartz().getListenerManager().getSchedulerListeners();
	}

	private static void tell(List<SchedulerListener> listeners, Consumer<SchedulerListener> event) {
		listeners.forEach((listener) -> UserCode.call(PROBLEM, () -> event.accept(listener)));
	}

}
